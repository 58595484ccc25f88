#pragma once

#include <array>
#include <string>
#include <string_view>

namespace tokin::nn {

constexpr int kMaxBatchSize = 4096;
constexpr std::array<std::string_view, 4> kBackends = {"auto", "cuda", "cpu", "onnxruntime"};
constexpr auto kProviders = std::to_array<std::string_view>(
    {"auto", "cpu", "cuda", "tensorrt", "directml", "migraphx", "openvino", "coreml", "webgpu"});
constexpr std::array<std::string_view, 6> kPrecisions = {"fp32", "fp32-tc", "fp16", "fp16-tc", "fp8-tc", "int8-tc"};
constexpr std::array<std::string_view, 4> kKernels = {"auto", "tower", "mma", "cudnn"};
constexpr std::array<std::string_view, 3> kSums = {"auto", "fp32", "fp16"};
constexpr std::array<std::string_view, 3> kArchitectures = {"auto", "turing", "ampere"};
constexpr std::array<std::string_view, 3> kCpuPrecisions = {"auto", "fp32", "int8"};
// After auto, in the order of cpu::InstructionSet.
constexpr auto kCpuInstructions =
    std::to_array<std::string_view>({"auto", "baseline", "avx2", "avx-vnni", "avx512", "avx512-vnni"});

struct Settings {
  std::string model;
  std::string backend = "auto";
  std::string precision = "fp16-tc";
  std::string kernel = "auto";
  std::string sums = "auto";
  std::string architecture = "auto";
  std::string devices = "0";
  int batch_size = 0;
  int cpu_threads = 0;
  std::string cpu_precision = "auto";
  std::string cpu_instructions = "auto";
  std::string provider = "auto";
  std::string runtime_file;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("DNN_Model", model, "The ONNX network. Empty for the one that comes with Tokin.");
    visit("DNN_Backend", backend, kBackends,
          "Where the network runs. auto takes the GPU if it works, and ONNX Runtime for an unknown layout.");
    visit("DNN_Precision", precision, kPrecisions, "The GPU's arithmetic; tc uses Tensor Cores.");
    visit("DNN_Kernel", kernel, kKernels,
          "The GPU's code: tower for Hopper, mma for any card, or cudnn. auto takes the first that runs.");
    visit("DNN_Sums", sums, kSums, "What the mma kernel adds up in under fp16-tc. auto takes the card's faster one.");
    visit("DNN_Architecture", architecture, kArchitectures, "For tests: run the mma kernel as an older card would.");
    visit("DNN_Devices", devices, "The GPUs to use, such as 0 or 0,1.");
    visit("DNN_Batch_Size", batch_size, 0, kMaxBatchSize,
          "The most positions in one batch. 0 chooses by the hardware.");
    visit("DNN_CPU_Threads", cpu_threads, 0, 1024, "Threads of the CPU back end. 0 uses every core.");
    visit("DNN_CPU_Precision", cpu_precision, kCpuPrecisions,
          "The CPU's arithmetic. auto plays and reviews in int8 with an attention network, and otherwise takes fp32.");
    visit("DNN_CPU_Instructions", cpu_instructions, kCpuInstructions,
          "For tests: run the CPU back end as an older processor would.");
    visit("DNN_Provider", provider, kProviders, "ONNX Runtime's execution provider. auto takes the first that runs.");
    visit("DNN_Runtime_File", runtime_file, "ONNX Runtime's library. Empty for the one beside Tokin, or the system's.");
  }

  // For showing the network's own numbers rather than playing with them: the CPU rounds to 8 bits only if told to.
  Settings for_inspection() const {
    Settings settings = *this;
    if (cpu_precision == "auto") settings.cpu_precision = "fp32";
    return settings;
  }

  bool operator==(const Settings&) const = default;
};

}  // namespace tokin::nn
