#pragma once

#include <filesystem>
#include <optional>

#include "nn/cuda/backend.h"
#include "nn/evaluator.h"
#include "nn/network.h"
#include "nn/settings.h"
#include "player/resources.h"

namespace tokin::cli {

using player::Notify;

std::filesystem::path model_file(const nn::Settings& settings);

// On the back end that the settings ask for. `notify` hears why, if "auto" has to fall back to the CPU.
std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Network& network, const nn::Settings& settings,
                                              const Notify& notify);

// Also tells `notify` what was loaded, and where it runs.
std::unique_ptr<nn::Evaluator> load_and_announce(const nn::Settings& settings, const Notify& notify);

// For subcommands: logs the fallback and the choice.
std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Network& network, const nn::Settings& settings);
std::unique_ptr<nn::Evaluator> load_evaluator(const nn::Settings& settings);

// Empty if the CUDA library cannot be loaded.
std::optional<nn::CudaVersions> cuda_versions();

// The TFLOP/s of large matrix products in the settings' precision, summed over their GPUs.
double gpu_ceiling(const nn::Settings& settings, double seconds);

}  // namespace tokin::cli
