#include "nn/calibration.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <span>

#include "engine/rules/movegen.h"
#include "nn/backends/cpu/cpu_network.h"
#include "nn/encoding.h"

namespace tokin::nn {
namespace {

bool takes_or_promotes(const Position& position, Move move) {
  return position.piece_on(move.to()) != kNoPiece || move.promotes();
}

bool advances_king(const Position& position, Move move) {
  const Color mover = position.mover();
  return move.from() == position.king_square(mover) && ranks_ahead(mover, move.to()) < ranks_ahead(mover, move.from());
}

bool takes_or_advances_king(const Position& position, Move move) {
  return takes_or_promotes(position, move) || advances_king(position, move);
}

struct SampleGame {
  int plies_between_samples;
  // If set, three moves in four are of this kind where possible. Purely random games have few of the full hands,
  // promoted pieces and entered kings of real ones.
  bool (*prefers)(const Position& position, Move move) = nullptr;
};

constexpr int kSamplesPerGame = 8;
constexpr std::array<SampleGame, 6> kSampleGames = {{{19},
                                                     {19},
                                                     {7, takes_or_promotes},
                                                     {21, takes_or_promotes},
                                                     {15, takes_or_advances_king},
                                                     {25, takes_or_advances_king}}};

std::vector<Request> sample_requests(std::span<const SampleGame> games) {
  std::vector<Request> requests;
  std::mt19937 random(1);
  for (const SampleGame& game : games) {
    Position position;
    for (int ply = 1; ply <= kSamplesPerGame * game.plies_between_samples; ++ply) {
      const MoveList moves = legal_moves(position);
      std::vector<Move> choices;
      if (game.prefers != nullptr && random() % 4 != 0)
        std::ranges::copy_if(moves, std::back_inserter(choices),
                             [&](Move move) { return game.prefers(position, move); });
      if (choices.empty()) choices.assign(moves.begin(), moves.end());
      if (!choices.empty()) position.play(choices[random() % choices.size()]);
      if (ply % game.plies_between_samples == 0) encode_position(position, requests.emplace_back().features);
    }
  }
  return requests;
}

std::vector<float> values_of_sample(const Network& network, cpu::CpuNetwork::Observer observe = {}) {
  // Many of a SwiGLU's channels are large only in rare positions. A ResNet's are not, and each sample costs time.
  const std::size_t games = network.operations().contains(SwiGlu::kName) ? kSampleGames.size() : 2;
  const cpu::CpuNetwork runner(network);
  cpu::CpuNetwork::Workspace workspace;
  workspace.observe = std::move(observe);
  std::vector<float> values;
  Response response;
  for (const Request& request : sample_requests(std::span(kSampleGames).first(games))) {
    runner.run({&request, 1}, {&response, 1}, workspace);
    values.push_back(response.value);
  }
  return values;
}

}  // namespace

Calibration calibrate(const Network& network) {
  Calibration calibration;
  std::vector<ChannelSizes>& sizes = calibration.sizes;
  calibration.values =
      values_of_sample(network, [&](std::size_t operation, std::span<const float> values, int channels) {
        if (operation == sizes.size()) sizes.push_back({std::vector<float>(channels)});
        auto largest = Eigen::ArrayXf::Map(sizes[operation].largest.data(), channels);
        for (; !values.empty(); values = values.subspan(channels))
          largest = largest.max(Eigen::ArrayXf::Map(values.data(), channels).abs());
      });
  return calibration;
}

// A shift of the logit moves a value v by v (1 - v) times as much, so decided positions count for little.
float value_bias(const Network& rounded, const Calibration& exact) {
  const std::vector<float> values = values_of_sample(rounded);
  float errors = 0;
  // As if one more even position had no error, since all of the sample may be decided.
  float slopes = 0.25F;
  for (std::size_t index = 0; index < values.size(); ++index) {
    errors += values[index] - exact.values[index];
    slopes += exact.values[index] * (1 - exact.values[index]);
  }
  return errors / slopes;
}

}  // namespace tokin::nn
