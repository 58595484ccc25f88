#include "cli/backends.h"

#include <spdlog/spdlog.h>

#include <boost/dll/shared_library.hpp>
#include <boost/process/environment.hpp>

#include "cli/shipped_files.h"
#include "io/error.h"
#include "io/text.h"
#include "nn/cpu/cpu_evaluator.h"
#include "nn/device_group.h"
#include "nn/onnx_import.h"

namespace tokin::cli {
namespace {

// Throws Error with the reason if it cannot be loaded.
const nn::CudaBackend& cuda_backend() {
  static const nn::CudaBackend* const backend = [] {
    const auto file = boost::dll::shared_library::decorate((program_folder() / "tokin_cuda").native());
    if (!std::filesystem::exists(file.native())) throw Error("Tokin was built without CUDA");
    // With the usual 8 hardware queues, the streams of the search's threads would wait for each other.
    constexpr const char* kQueues = "CUDA_DEVICE_MAX_CONNECTIONS";
    if (auto environment = boost::this_process::environment(); environment.count(kQueues) == 0)
      environment.set(kQueues, "32");
    try {
      // Never unloaded: evaluators and exceptions point into it.
      static const auto* const library = new boost::dll::shared_library(file);
      return library->get<decltype(tokin_cuda_backend)>("tokin_cuda_backend")();
    } catch (const boost::system::system_error& error) {
      // The loader's own words come before an error code that means nothing.
      const std::string_view text = error.what();
      throw Error("CUDA or cuDNN cannot be loaded: {}", text.substr(0, text.rfind(": " + error.code().message())));
    }
  }();
  return *backend;
}

// Throws Error with the reason if no GPU can be used.
const nn::CudaBackend& usable_cuda_backend() {
  if (const std::string obstacle = cuda_backend().obstacle(); !obstacle.empty()) throw Error("{}", obstacle);
  return cuda_backend();
}

std::vector<int> parse_devices(const std::string& list) {
  constexpr std::size_t kMostDevices = 64;
  std::string spaced = list;
  std::ranges::replace(spaced, ',', ' ');
  std::vector<int> devices;
  for (const std::string_view word : split_words(spaced)) devices.push_back(parse_integer<int>(word).value_or(-1));
  if (devices.empty() || devices.size() > kMostDevices || std::ranges::min(devices) < 0) {
    throw Error("the GPU list {} should be numbers such as 0 or 0,1", in_quotes(list));
  }
  return devices;
}

std::string announcement(const nn::Network& network, const nn::Evaluator& evaluator) {
  return fmt::format("{} on {}, batches of {}", network.summary(), evaluator.description(), evaluator.batch_size());
}

}  // namespace

std::filesystem::path model_file(const nn::Settings& settings) {
  return settings.model.empty() ? shipped_file("models/default.onnx") : std::filesystem::path(settings.model);
}

std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Network& network, const nn::Settings& settings,
                                              const Notify& notify) {
  const std::vector<int> numbers = parse_devices(settings.devices);
  const nn::CudaBackend* cuda = nullptr;
  try {
    if (settings.backend != "cpu") cuda = &usable_cuda_backend();
  } catch (const Error& error) {
    if (settings.backend == "cuda") throw Error("no GPU can be used: {}", error.what());
    notify(fmt::format("no GPU can be used ({}); falling back to the CPU", error.what()));
  }
  if (cuda == nullptr) return nn::make_cpu_evaluator(network, settings);

  std::vector<std::unique_ptr<nn::Evaluator>> devices;
  devices.reserve(numbers.size());
  for (const int number : numbers) devices.push_back(cuda->make_evaluator(network, settings, number));
  return std::make_unique<nn::DeviceGroup>(std::move(devices));
}

std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Network& network, const nn::Settings& settings) {
  auto evaluator = make_evaluator(network, settings, [](const std::string& text) { spdlog::warn("{}", text); });
  spdlog::info("{}", announcement(network, *evaluator));
  return evaluator;
}

std::unique_ptr<nn::Evaluator> load_and_announce(const nn::Settings& settings, const Notify& notify) {
  const nn::Network network = nn::import_onnx(model_file(settings));
  auto evaluator = make_evaluator(network, settings, notify);
  notify(announcement(network, *evaluator));
  return evaluator;
}

std::unique_ptr<nn::Evaluator> load_evaluator(const nn::Settings& settings) {
  return make_evaluator(nn::import_onnx(model_file(settings)), settings);
}

std::optional<nn::CudaVersions> cuda_versions() {
  try {
    return cuda_backend().versions();
  } catch (const Error&) {
    return std::nullopt;
  }
}

double gpu_ceiling(const nn::Settings& settings, double seconds) {
  double teraflops = 0;
  for (const int device : parse_devices(settings.devices))
    teraflops += usable_cuda_backend().measure_ceiling(settings.precision, device, seconds);
  return teraflops;
}

}  // namespace tokin::cli
