#include "nn/backends/cpu/cpu_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <future>
#include <thread>

#include "io/error.h"
#include "nn/backend_batch.h"
#include "nn/backends/cpu/cpu_network.h"

namespace tokin::nn {
namespace {

// Enough boards to share the cost of streaming the weights from memory, few enough to stay in the cache.
constexpr int kBoardsPerPass = 8;
// Play needs short waits more than it needs the last tenth of throughput.
constexpr int kDefaultBoardsPerThread = 4;
// Only the matrix products are shared, so more would mostly wait.
constexpr int kMostThreadsPerBoard = 4;

class CpuBatch final : public BackendBatch {
 public:
  CpuBatch(const cpu::CpuNetwork& network, int capacity, int threads)
      : network_(network), requests_(capacity), responses_(capacity), workspaces_(threads) {
    use_memory(requests_, responses_);
  }

 private:
  void start(int size) override try {
    const int threads = std::min(size * kMostThreadsPerBoard, static_cast<int>(workspaces_.size()));
    const int leaders = std::min(size, threads);
    shares_.clear();
    for (int thread = 0; thread < leaders; ++thread) {
      workspaces_[thread].fork_join.assemble();
      shares_.push_back(std::async(std::launch::async, [=, this] {
        run_share(size * thread / leaders, size * (thread + 1) / leaders, workspaces_[thread]);
      }));
    }
    for (int thread = leaders; thread < threads; ++thread) {
      shares_.push_back(std::async(std::launch::async, &cpu::ForkJoin::help, &workspaces_[thread % leaders].fork_join));
    }
  } catch (const std::system_error& error) {
    // Waits for those that did start, since they use the requests.
    shares_.clear();
    throw Error("cannot start a thread: {}", error.what());
  }

  void finish() override {
    for (auto& share : shares_) share.wait();
    for (auto& share : shares_) share.get();
  }

  void run_share(int begin, int end, cpu::CpuNetwork::Workspace& workspace) {
    BOOST_SCOPE_EXIT_ALL(&) { workspace.fork_join.dismiss(); };
    for (; begin < end; begin += kBoardsPerPass) {
      const int boards = std::min(kBoardsPerPass, end - begin);
      network_.run(std::span(requests_).subspan(begin, boards), std::span(responses_).subspan(begin, boards),
                   workspace);
    }
  }

  const cpu::CpuNetwork& network_;
  std::vector<Request> requests_;
  std::vector<Response> responses_;
  std::vector<cpu::CpuNetwork::Workspace> workspaces_;
  // Last, so that destruction waits for the threads before it frees what they use.
  std::vector<std::future<void>> shares_;
};

class CpuEvaluator final : public Evaluator {
 public:
  CpuEvaluator(const Network& network, const Settings& settings)
      : network_(network),
        threads_(settings.cpu_threads > 0 ? settings.cpu_threads
                                          : std::max<int>(1, std::thread::hardware_concurrency())),
        batch_size_(settings.batch_size > 0 ? settings.batch_size : kDefaultBoardsPerThread * threads_) {}

  std::unique_ptr<Batch> make_batch() override { return std::make_unique<CpuBatch>(network_, batch_size_, threads_); }
  Attributes attributes() const override {
    const int one_round = std::min(batch_size_, kDefaultBoardsPerThread * threads_);
    return {.batch_size = batch_size_, .smallest_batch = one_round, .most_under_way = one_round};
  }
  std::string description() const override { return fmt::format("CPU ({} threads), fp32", threads_); }

 private:
  cpu::CpuNetwork network_;
  int threads_;
  int batch_size_;
};

}  // namespace

Support cpu_support() {
  return {.precisions = {"fp32"},
          .operations = {Layer::kName, Norm::kName, RmsNorm::kName, SquareBias::kName, SqueezeExcitation::kName,
                         Attention::kName, SwiGlu::kName, BoardMean::kName, Residual::kName}};
}

std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, const Settings& settings) {
  return std::make_unique<CpuEvaluator>(network, settings);
}

}  // namespace tokin::nn
