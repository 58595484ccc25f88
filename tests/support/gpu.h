#pragma once

#include <string>

#include "io/error.h"
#include "nn/factory.h"
#include "tests/support/evaluations.h"
#include "tests/support/random_network.h"

namespace tokin::test {

// The reference, in FP32.
inline std::unique_ptr<nn::Evaluator> on_cpu(const nn::Network& network) {
  return nn::make_evaluator(network, {.backend = "cpu", .batch_size = 16, .cpu_precision = "fp32"}, {});
}

inline std::unique_ptr<nn::Evaluator> on_gpu(const nn::Network& network, nn::Settings settings, int batch_size) {
  settings.backend = "cuda";
  settings.batch_size = batch_size;
  return nn::make_evaluator(network, settings, [](const Message& trouble) { throw Error("{}", trouble.text); });
}

// Why a test of the settings cannot run on this machine or in this build; empty if it can. Other failures are thrown.
inline std::string reason_to_skip(const nn::Settings& settings) {
  try {
    on_gpu(random_network({.blocks = 0}), settings, 1);
  } catch (const Error& error) {
    for (const char* cause : {"driver is", "cuInit", "built without", "cannot be loaded", "compute capability"}) {
      if (std::string_view(error.what()).find(cause) != std::string_view::npos) return error.what();
    }
    throw;
  }
  return "";
}

}  // namespace tokin::test
