#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "io/message.h"
#include "nn/backend.h"

// The one place that chooses a back end.
namespace tokin::nn {

// The settings insist on a GPU, and none can be used.
struct NoGpu : Error {
  using Error::Error;
};

// An ONNX file, and what Tokin makes of it.
struct Model {
  std::filesystem::path file;
  // Empty if it is left to ONNX Runtime, and then `refusal` says why, unless the settings asked for that.
  std::optional<Network> network;
  std::string refusal;

  std::string summary() const;
};

// In the order in which they are tried.
std::span<const GpuBackend> gpu_backends();

// Gives each GPU the first back end that accepts the network and evaluates a trial position. Under the back end "auto"
// a GPU that has none is left out, and without any the CPU takes over; `notify` then hears why, once.
std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, const Notify& notify);

// The same for a model that may need ONNX Runtime. That takes the first provider that runs, on the first device. Its
// providers for GPUs also come before the CPU.
std::unique_ptr<Evaluator> make_evaluator(const Model& model, const Settings& settings, const Notify& notify);

std::filesystem::path model_file(const Settings& settings);
// Throws Error if it is damaged, or not for the back end that the settings name.
Model read_model(const Settings& settings);

// Reads the settings' model, and also tells `notify` what it is and where it runs.
std::unique_ptr<Evaluator> load_evaluator(const Settings& settings, const Notify& notify);

// Such as "10x192 swish on CPU (2 threads), fp32, batches of 8".
std::string announcement(const Model& model, const Evaluator& evaluator);

// For tokin doctor. The latest CUDA that the driver runs; empty if there is none.
std::string driver_version();
// Throws Error, naming the file, if cuDNN or cuBLAS cannot be loaded.
std::string cudnn_version();
std::string_view cpu_instructions();

// The TFLOP/s of large matrix products in the settings' precision, summed over their GPUs. Needs cuDNN and cuBLAS.
double matrix_ceiling(const Settings& settings, double seconds);

}  // namespace tokin::nn
