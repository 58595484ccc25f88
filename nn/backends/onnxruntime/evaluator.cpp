#include "nn/backends/onnxruntime/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "io/cores.h"
#include "nn/backend_batch.h"
#include "nn/backends/onnxruntime/session.h"

namespace tokin::nn::onnxruntime {
namespace {

class SessionBatch final : public BackendBatch {
 public:
  SessionBatch(Session& session, int capacity) : session_(session), requests_(capacity), responses_(capacity) {
    use_memory(requests_, responses_);
  }

 private:
  void start(int size) override {
    pass_ =
        std::async(std::launch::async, [this, size] { session_.run(std::span(requests_).first(size), responses_); });
  }
  void finish() override { pass_.get(); }

  Session& session_;
  std::vector<Request> requests_;
  std::vector<Response> responses_;
  // Declared last and so destroyed first: its destructor waits for the pass, which uses the buffers above.
  std::future<void> pass_;
};

int threads_of(const Settings& settings) { return settings.cpu_threads > 0 ? settings.cpu_threads : usable_cores(); }

Attributes attributes_of(std::string_view provider, const Settings& settings, int fixed_batch_size) {
  constexpr int kBoardsPerCore = 4;
  const int usual = provider == "cpu" ? kBoardsPerCore * threads_of(settings) : 64;
  const int size = fixed_batch_size > 0 ? fixed_batch_size : settings.batch_size > 0 ? settings.batch_size : usual;
  if (provider == "cpu")
    return {.batch_size = size, .most_under_way = std::max(fixed_batch_size, std::min(size, usual))};
  return {.batch_size = size, .batches_in_flight = 2, .search_threads = 2, .rough_rate = 5000, .shares_cores = false};
}

class SessionEvaluator final : public Evaluator {
 public:
  SessionEvaluator(const Api& api, const std::filesystem::path& model, const Settings& settings,
                   const Placement& placement)
      : session_(api, model, placement, threads_of(settings)),
        attributes_(attributes_of(placement.provider, settings, session_.fixed_batch_size())),
        description_(fmt::format("ONNX Runtime {}, {} provider", api.version(), placement.provider)) {
    if (session_.fixed_batch_size() == 0) session_.keep_to(run_sizes(placement.provider, attributes_.batch_size));
  }

  std::unique_ptr<Batch> make_batch() override {
    return std::make_unique<SessionBatch>(session_, attributes_.batch_size);
  }
  Attributes attributes() const override { return attributes_; }
  std::string description() const override { return description_; }

 private:
  Session session_;
  Attributes attributes_;
  std::string description_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const Api& api, const std::filesystem::path& model, const Settings& settings,
                                          const Placement& placement) {
  return std::make_unique<SessionEvaluator>(api, model, settings, placement);
}

}  // namespace tokin::nn::onnxruntime
