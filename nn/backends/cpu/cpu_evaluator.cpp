#include "nn/backends/cpu/cpu_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <future>
#include <utility>

#include "io/cores.h"
#include "nn/backend_batch.h"
#include "nn/backends/cpu/cpu_network.h"
#include "nn/backends/cpu/workers.h"
#include "nn/quantization.h"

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
  CpuBatch(const cpu::CpuNetwork& network, cpu::Workers& workers, int capacity, int threads)
      : network_(network), workers_(workers), requests_(capacity), responses_(capacity), workspaces_(threads) {
    use_memory(requests_, responses_);
  }
  ~CpuBatch() override { wait_for_shares(); }

 private:
  // Each leader takes a share of the boards, and any threads beyond them help the leaders. The leaders' tasks come
  // first, so no helper waits for one that has no thread.
  void start(int size) override {
    wait_for_shares();
    const int threads = std::min(size * kMostThreadsPerBoard, static_cast<int>(workspaces_.size()));
    const int leaders = std::min(size, threads);
    std::vector<std::packaged_task<void()>> tasks;
    for (int thread = 0; thread < leaders; ++thread) {
      workspaces_[thread].fork_join.assemble();
      tasks.emplace_back(
          [=, this] { run_share(size * thread / leaders, size * (thread + 1) / leaders, workspaces_[thread]); });
    }
    for (int thread = leaders; thread < threads; ++thread)
      tasks.emplace_back([=, this] { workspaces_[thread % leaders].fork_join.help(); });
    for (auto& task : tasks) shares_.push_back(task.get_future());
    workers_.post(std::move(tasks));
  }

  void finish() override {
    workers_.help();
    for (auto& share : wait_for_shares()) share.get();
  }

  std::vector<std::future<void>> wait_for_shares() {
    for (auto& share : shares_) share.wait();
    return std::exchange(shares_, {});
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
  cpu::Workers& workers_;
  std::vector<Request> requests_;
  std::vector<Response> responses_;
  std::vector<cpu::CpuNetwork::Workspace> workspaces_;
  std::vector<std::future<void>> shares_;
};

class CpuEvaluator final : public Evaluator {
 public:
  CpuEvaluator(const Network& network, const Settings& settings)
      : set_(cpu::choose_instruction_set(settings.cpu_instructions)),
        precision_(cpu_precision_for(network, settings)),
        network_(precision_ == "int8" ? cpu::CpuNetwork(quantized(network, Format::kInt8), set_)
                                      : cpu::CpuNetwork(network, set_)),
        threads_(settings.cpu_threads > 0 ? settings.cpu_threads : usable_cores()),
        batch_size_(settings.batch_size > 0 ? settings.batch_size : kDefaultBoardsPerThread * threads_),
        workers_(threads_) {}

  std::unique_ptr<Batch> make_batch() override {
    return std::make_unique<CpuBatch>(network_, workers_, batch_size_, threads_);
  }
  Attributes attributes() const override {
    const int one_round = std::min(batch_size_, kDefaultBoardsPerThread * threads_);
    return {.batch_size = batch_size_, .smallest_batch = one_round, .most_under_way = one_round};
  }
  std::string description() const override {
    return fmt::format("CPU ({} threads, {}), {}", threads_, cpu::name_of(set_), precision_);
  }

 private:
  cpu::InstructionSet set_;
  std::string precision_;
  cpu::CpuNetwork network_;
  int threads_;
  int batch_size_;
  cpu::Workers workers_;
};

}  // namespace

Support cpu_support() {
  return {.precisions = {"fp32", "int8"},
          .operations = {Layer::kName, Norm::kName, RmsNorm::kName, SquareBias::kName, SqueezeExcitation::kName,
                         Attention::kName, SwiGlu::kName, Residual::kName}};
}

std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, const Settings& settings) {
  return std::make_unique<CpuEvaluator>(network, settings);
}

}  // namespace tokin::nn
