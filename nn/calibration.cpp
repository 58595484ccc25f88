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

}  // namespace

std::vector<ChannelSizes> calibrate(const Network& network) {
  constexpr int kBoardsAtOnce = 4;
  // Many of a SwiGLU's channels are large only in rare positions. A ResNet's are not, and each sample costs time.
  const std::size_t games = network.operations().contains(SwiGlu::kName) ? kSampleGames.size() : 2;
  const std::vector<Request> requests = sample_requests(std::span(kSampleGames).first(games));
  const float share_of_square = kBoardsAtOnce / static_cast<float>(requests.size() * kSquares);
  std::vector<bool> needs_products;
  for_each_operation(network.trunk, [&](const Operation& operation) {
    needs_products.push_back(std::holds_alternative<RmsNorm>(operation) ||
                             std::holds_alternative<Attention>(operation) || std::holds_alternative<SwiGlu>(operation));
  });

  std::vector<ChannelSizes> all(needs_products.size());
  std::size_t observed = 0;
  cpu::CpuNetwork::Workspace workspace;
  workspace.observe = [&](std::span<const float> values) {
    const std::ptrdiff_t channels = std::ssize(values) / (kBoardsAtOnce * kSquares);
    auto& [largest, products] = all[observed];
    if (needs_products[observed++]) {
      // Products take long, so each square gives them on only one of the boards.
      const auto squares =
          Eigen::MatrixXf::Map(values.data(), channels, kSquares, Eigen::OuterStride<>(kBoardsAtOnce * channels));
      products.resize(channels * channels);
      auto means = Eigen::MatrixXf::Map(products.data(), channels, channels);
      means.selfadjointView<Eigen::Lower>().rankUpdate(squares, share_of_square);
    }
    largest.resize(channels);
    auto sizes = Eigen::ArrayXf::Map(largest.data(), channels);
    for (; !values.empty(); values = values.subspan(channels))
      sizes = sizes.max(Eigen::ArrayXf::Map(values.data(), channels).abs());
  };
  const cpu::CpuNetwork reference(network);
  for (std::size_t first = 0; first < requests.size(); first += kBoardsAtOnce) {
    observed = 0;
    reference.run_trunk(std::span(requests).subspan(first, kBoardsAtOnce), workspace);
  }
  return all;
}

}  // namespace tokin::nn
