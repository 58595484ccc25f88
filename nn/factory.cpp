#include "nn/factory.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/files.h"
#include "io/program.h"
#include "io/text.h"
#include "nn/backends/cpu/cpu_evaluator.h"
#include "nn/backends/cpu/instruction_set.h"
#include "nn/backends/cuda/driver.h"
#include "nn/backends/cudnn/backend.h"
#include "nn/backends/onnxruntime/evaluator.h"
#include "nn/backends/tower/backends.h"
#include "nn/device_group.h"
#include "nn/onnx/import.h"
#include "nn/quantization.h"

namespace tokin::nn {
namespace {

constexpr int kTuring = 75;

// The user named a kernel that can never run this; the CPU would only hide the mistake.
struct WrongKernel : Error {
  using Error::Error;
};

// With the nearest precision that the back end has on this GPU.
Settings adapted(Settings settings, const GpuBackend& backend, const cuda::Gpu& gpu) {
  // Only Hopper's kernel has FP8, and only for ResNets.
  if (settings.precision == "fp8-tc" && backend.support.precisions.contains("int8-tc")) settings.precision = "int8-tc";
  if (!gpu.has_tensor_cores() && settings.precision.ends_with("-tc"))
    settings.precision = backend.precision_without_tensor_cores;
  return settings;
}

std::vector<int> gpu_numbers(const Settings& settings) {
  constexpr std::size_t kMostDevices = 64;
  std::string spaced = settings.devices;
  std::ranges::replace(spaced, ',', ' ');
  std::vector<int> numbers;
  for (const std::string_view word : split_words(spaced)) numbers.push_back(parse_integer<int>(word).value_or(-1));
  if (numbers.empty() || numbers.size() > kMostDevices || std::ranges::min(numbers) < 0) {
    throw Error("the GPU list {} should be numbers such as 0 or 0,1", in_quotes(settings.devices));
  }
  return numbers;
}

// Why the back end would not even try; empty if it would.
std::optional<Error> refusal(const GpuBackend& backend, const Network& network, const Settings& settings,
                             const cuda::Gpu& gpu) {
  const int capability = capability_in_use(gpu, settings);
  if (capability < backend.oldest_gpu || capability > backend.newest_gpu) {
    return Error(
        Remedy{capability < kTuring ? "The GPU is older than Turing (RTX 20, GTX 16). Choose the cpu back end." : ""},
        "it needs compute capability {:.1f}{}, not {:.1f}", backend.oldest_gpu / 10.0,
        backend.newest_gpu > backend.oldest_gpu ? " or later" : "", capability / 10.0);
  }
  const std::string reason = backend.support.refusal(network, adapted(settings, backend, gpu).precision);
  if (reason.empty()) return std::nullopt;
  return Error("{}", reason);
}

// What went wrong on the way to an evaluator, to be told in one line. Repeats are left out.
class Troubles {
 public:
  void add(std::string_view place, const std::exception& failure) {
    const Message message = message_of(failure);
    add_new(causes_, fmt::format("{}{}", place, message.text));
    if (!message.remedy.empty()) add_new(remedies_, message.remedy);
  }
  bool empty() const { return causes_.empty(); }
  Error as_error() const { return Error(Remedy{remedy()}, "{}", causes()); }
  std::string causes() const { return fmt::format("{}", fmt::join(causes_, "; ")); }
  std::string remedy() const { return fmt::format("{}", fmt::join(remedies_, " ")); }

 private:
  static void add_new(std::vector<std::string>& texts, const std::string& text) {
    if (std::ranges::count(texts, text) == 0) texts.push_back(text);
  }

  std::vector<std::string> causes_;
  std::vector<std::string> remedies_;
};

// Some failures show only in a pass, and the first search would be too late to choose again.
void run_trial(Evaluator& evaluator) {
  const Position position;
  const auto batch = evaluator.make_batch();
  batch->add(position, legal_moves(position));
  batch->submit();
  batch->wait();
}

// Throws Error with each back end's reason if none runs. Otherwise adds the failures on the way to `troubles`.
std::unique_ptr<Evaluator> make_on_gpu(const Network& network, const Settings& settings, int number, Troubles& troubles,
                                       const Notify& notify) {
  const cuda::Gpu gpu = cuda::find_gpu(number);
  Troubles reasons;
  Troubles failures;
  std::string misfit;
  for (const GpuBackend& backend : gpu_backends()) {
    if (settings.kernel != "auto" && settings.kernel != backend.name) continue;
    const std::string place = fmt::format("{}: ", backend.name);
    if (const std::optional<Error> reason = refusal(backend, network, settings, gpu)) {
      if (settings.kernel == backend.name)
        throw WrongKernel("the {} kernel cannot be used: {}", backend.name, reason->what());
      reasons.add(place, *reason);
      misfit = fmt::format("the {} kernel cannot be used ({})", backend.name, reason->what());
      continue;
    }
    try {
      const Settings nearest = adapted(settings, backend, gpu);
      auto evaluator = backend.make(network, nearest, gpu);
      run_trial(*evaluator);
      if (nearest.precision != settings.precision)
        notify({Level::kInfo, fmt::format("taking {}, the nearest to {} that this network has here", nearest.precision,
                                          settings.precision)});
      if (!failures.empty()) {
        troubles.add(gpu.name + ", ", failures.as_error());
      } else if (!misfit.empty() && backend.support.check_shape == nullptr) {
        // One kernel in place of another is routine, but cuDNN is markedly slower.
        notify({Level::kInfo, fmt::format("{}; going on with {}", misfit, backend.name)});
      }
      return evaluator;
    } catch (const std::exception& error) {
      reasons.add(place, error);
      failures.add(place, error);
    }
  }
  throw Error(Remedy{reasons.remedy()}, "{}, {}", gpu.name, reasons.causes());
}

std::unique_ptr<Evaluator> make_on_cpu(const Network& network, const Settings& settings) {
  if (const std::string reason = cpu_support().refusal(network, cpu_precision_for(network, settings)); !reason.empty())
    throw Error("the CPU back end cannot be used: {}", reason);
  return make_cpu_evaluator(network, settings);
}

std::vector<std::string_view> providers_for(const Settings& settings, const onnxruntime::Api& api) {
  return settings.provider == "auto" ? onnxruntime::providers_to_try(api)
                                     : std::vector<std::string_view>{settings.provider};
}

// Takes the first of the providers that runs. A network that Tokin knows is better off on its own CPU back end.
std::unique_ptr<Evaluator> make_on_onnxruntime(const onnxruntime::Api& api, std::span<const std::string_view> providers,
                                               const Model& model, const Settings& settings, const Notify& notify) {
  std::vector<std::string> failures;
  for (const std::string_view provider : providers) {
    try {
      auto evaluator = onnxruntime::make_evaluator(
          api, model.file, settings, {provider, gpu_numbers(settings)[0], /*needs_gpu=*/model.network.has_value()});
      run_trial(*evaluator);
      if (!failures.empty())
        notify({Level::kWarning, fmt::format("{}; going on with {}", fmt::join(failures, "; "), provider)});
      return evaluator;
    } catch (const Error& error) {
      failures.push_back(fmt::format("ONNX Runtime on {}: {}", provider, error.what()));
    }
  }
  throw Error("{}", fmt::join(failures, "; "));
}

// For a GPU that none of Tokin's back ends takes. Null if ONNX Runtime is not installed, or has no GPU either.
std::unique_ptr<Evaluator> try_gpu_providers(const Model& model, const Settings& settings, const Notify& notify,
                                             Troubles& troubles) {
  std::optional<onnxruntime::Api> api;
  try {
    api.emplace(settings.runtime_file);
    std::vector<std::string_view> providers = providers_for(settings, *api);
    std::erase(providers, "cpu");
    if (!providers.empty()) return make_on_onnxruntime(*api, providers, model, settings, notify);
  } catch (const Error& error) {
    if (api || !settings.runtime_file.empty()) troubles.add("", error);
  }
  return nullptr;
}

// `model` is the network's file, if it has one.
std::unique_ptr<Evaluator> make_for_network(const Network& network, const Model* model, Settings settings,
                                            const Notify& notify) {
  const std::vector<int> numbers = gpu_numbers(settings);
  if (settings.backend == "cpu") return make_on_cpu(network, settings);
  // Whoever has named Hopper's kernel must still be able to play with the default network.
  if (settings.kernel == "tower" && network.operations().contains(Attention::kName)) {
    notify({Level::kInfo, "the tower kernel has no attention; taking the nearest that has"});
    settings.kernel = "auto";
  }

  std::vector<std::unique_ptr<Evaluator>> devices;
  Troubles troubles;
  for (const int number : numbers) {
    try {
      devices.push_back(make_on_gpu(network, settings, number, troubles, notify));
    } catch (const WrongKernel&) {
      throw;
    } catch (const Error& error) {
      if (settings.backend == "cuda") throw NoGpu(Remedy{error.remedy()}, "no GPU can be used: {}", error.what());
      troubles.add("", error);
    }
  }
  if (devices.empty()) {
    if (auto evaluator = model != nullptr ? try_gpu_providers(*model, settings, notify, troubles) : nullptr)
      return evaluator;
    notify({Level::kWarning, fmt::format("no GPU can be used ({}); falling back to the CPU", troubles.causes()),
            troubles.remedy()});
    return make_on_cpu(network, settings);
  }
  if (!troubles.empty())
    notify({Level::kWarning, fmt::format("a GPU has failed ({}); going on otherwise", troubles.causes()),
            troubles.remedy()});
  return std::make_unique<DeviceGroup>(std::move(devices));
}

}  // namespace

std::string Model::summary() const { return network ? network->summary() : printable(path_text(file.filename())); }

std::span<const GpuBackend> gpu_backends() {
  static const std::array backends = {tower::hopper_backend(), tower::mma_backend(), cudnn::backend()};
  return backends;
}

std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, const Notify& notify) {
  return make_for_network(network, nullptr, settings, notify);
}

std::unique_ptr<Evaluator> make_evaluator(const Model& model, const Settings& settings, const Notify& notify) {
  if (model.network) return make_for_network(*model.network, &model, settings, notify);
  try {
    const onnxruntime::Api api(settings.runtime_file);
    return make_on_onnxruntime(api, providers_for(settings, api), model, settings, notify);
  } catch (const Error& error) {
    if (model.refusal.empty())
      throw Error(Remedy{error.remedy()}, "cannot load the model {} for ONNX Runtime: {}", path_text(model.file),
                  error.what());
    throw Error(Remedy{error.remedy()}, "{}; that takes ONNX Runtime, but {}", model.refusal, error.what());
  }
}

Model read_model(const Settings& settings) {
  Model model{model_file(settings)};
  try {
    if (settings.backend != "onnxruntime") model.network = import_onnx(model.file);
  } catch (const UnknownLayout& error) {
    if (settings.backend != "auto") throw Error("{}; the onnxruntime back end may run it", error.what());
    model.refusal = error.what();
  }
  return model;
}

std::filesystem::path model_file(const Settings& settings) {
  return settings.model.empty() ? shipped_file("models/default.onnx") : std::filesystem::path(settings.model);
}

std::unique_ptr<Evaluator> load_evaluator(const Settings& settings, const Notify& notify) {
  const Model model = read_model(settings);
  auto evaluator = make_evaluator(model, settings, notify);
  notify({Level::kInfo, announcement(model, *evaluator)});
  return evaluator;
}

std::string announcement(const Model& model, const Evaluator& evaluator) {
  return fmt::format("{} on {}, batches of {}", model.summary(), evaluator.description(), evaluator.batch_size());
}

std::string driver_version() try { return cuda::version_text(cuda::driver_version()); } catch (const Error&) {
  return "";
}

std::string cudnn_version() { return cudnn::version(); }

std::string_view cpu_instructions() { return cpu::name_of(cpu::best_instruction_set()); }

double matrix_ceiling(const Settings& settings, double seconds) {
  double teraflops = 0;
  for (const int number : gpu_numbers(settings))
    teraflops += cudnn::matrix_ceiling(settings.precision, cuda::find_gpu(number), seconds);
  return teraflops;
}

}  // namespace tokin::nn
