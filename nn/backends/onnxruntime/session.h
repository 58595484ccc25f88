#pragma once

#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "nn/backends/onnxruntime/api.h"
#include "nn/request.h"

namespace tokin::nn::onnxruntime {

// Those of kProviders that the library has and that need no asking for, best first. The last is cpu.
std::vector<std::string_view> providers_to_try(const Api& api);

// A model with dlshogi's inputs and outputs on one execution provider. Every failure is an Error.
class Session {
 public:
  // `threads` are the CPU's, 0 for all.
  Session(const Api& api, const std::filesystem::path& model, std::string_view provider, int device, int threads);

  // 0 unless the model was exported for one size of batch. Smaller ones are then filled up.
  int fixed_batch_size() const { return fixed_batch_size_; }

  // For any thread.
  void run(std::span<const Request> requests, std::span<Response> responses);

 private:
  void read_input_shapes();
  Object input(std::span<const Request> requests, int first_channel, int channels, std::vector<float>& numbers) const;
  const float* numbers_of(const Object& output, const char* name, std::size_t count) const;

  Api api_;
  Object environment_;
  Object memory_;
  Object session_;
  int flags_ = 0;
  int fixed_batch_size_ = 0;
  // Not every provider takes two runs at once.
  std::mutex mutex_;
};

}  // namespace tokin::nn::onnxruntime
