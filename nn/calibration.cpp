#include "nn/calibration.h"

#include <Eigen/Core>
#include <random>

#include "engine/rules/movegen.h"
#include "nn/backends/cpu/cpu_network.h"
#include "nn/encoding.h"

namespace tokin::nn {
namespace {

constexpr int kSampleBoards = 16;

std::vector<Request> sample_requests() {
  constexpr int kSamplesPerGame = 8;
  constexpr int kPliesBetweenSamples = 19;
  std::vector<Request> requests(kSampleBoards);
  std::mt19937 random(1);
  Position position;
  for (int board = 0; board < kSampleBoards; ++board) {
    if (board % kSamplesPerGame == 0) position = Position();
    for (int ply = 0; ply < kPliesBetweenSamples; ++ply) {
      const MoveList moves = legal_moves(position);
      if (!moves.empty()) position.play(moves[static_cast<int>(random() % moves.size())]);
    }
    encode_position(position, requests[board].features);
  }
  return requests;
}

}  // namespace

std::vector<ChannelSizes> calibrate(const Network& network) {
  constexpr int kColumns = kSampleBoards * kSquares;
  std::vector<ChannelSizes> sizes;
  cpu::CpuNetwork::Workspace workspace;
  workspace.observe = [&](std::span<const float> sums) {
    const Eigen::ArrayXf largest =
        Eigen::ArrayXXf::Map(sums.data(), std::ssize(sums) / kColumns, kColumns).abs().rowwise().maxCoeff();
    sizes.push_back({{largest.begin(), largest.end()}});
  };
  cpu::CpuNetwork(network).run_trunk(sample_requests(), workspace);
  return sizes;
}

}  // namespace tokin::nn
