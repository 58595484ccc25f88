#pragma once

#include <filesystem>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "nn/backends/onnxruntime/api.h"
#include "nn/backends/onnxruntime/owned.h"
#include "nn/backends/onnxruntime/providers.h"
#include "nn/request.h"

namespace tokin::nn::onnxruntime {

// A model with dlshogi's inputs and outputs on one execution provider. Every failure is an Error.
class Session {
 public:
  // `threads` is the number of CPU threads.
  Session(const Api& api, const std::filesystem::path& model, const Placement& placement, int threads);

  // The batch size that the model was exported for, to which smaller batches are padded. 0 if it takes any size.
  int fixed_batch_size() const { return fixed_batch_size_; }

  // Pads every later run to one of these rising sizes, and runs each once now. With none, runs are not padded.
  void keep_to(const std::vector<int>& sizes);

  // Thread-safe.
  void run(std::span<const Request> requests, std::span<Response> responses);

 private:
  void read_input_shapes();
  std::size_t padded_size(std::size_t size) const;
  // A tensor of some of the input channels. Its data is in `numbers`, which must outlive it.
  Owned<OrtValue> input(std::span<const Request> requests, int first_channel, int channels,
                        std::vector<float>& numbers) const;
  // An output's data. Throws Error unless that is `count` floats.
  const float* numbers_of(OrtValue* output, const char* name, std::size_t count) const;

  Api api_;
  Owned<OrtEnv> environment_;
  Owned<OrtMemoryInfo> memory_;
  Owned<OrtSession> session_;
  // The number of channels in input2.
  int flags_ = 0;
  int fixed_batch_size_ = 0;
  std::vector<int> sizes_;
  // Not every provider allows two runs at once.
  std::mutex mutex_;
};

}  // namespace tokin::nn::onnxruntime
