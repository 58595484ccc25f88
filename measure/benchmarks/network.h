#pragma once

#include <string>
#include <vector>

#include "nn/factory.h"

// A network's speed in each precision, kernel and batch size, transfers included.
namespace tokin::measure {

struct NetworkTrial {
  nn::Settings settings;
  // Besides the settings' own. Without any, a range that suits the hardware is tried.
  std::vector<int> batch_sizes;
  // On a GPU. Otherwise only the settings' precision is tried.
  bool tries_every_precision = true;
  // Whether a GPU kernel that cannot run is left out with a warning. Otherwise it is an error.
  bool skips_failures = true;
  // For each measurement.
  double seconds = 0.5;
};

struct NetworkSpeed {
  nn::Settings settings;
  std::string evaluator;
  double latency_milliseconds;
  double positions_per_second;
  double teraflops;
  // Those of large matrix products in the same precision; 0 if unknown.
  double ceiling_teraflops;
};

struct NetworkReport {
  // Of one position; 0 for a network that is left to ONNX Runtime.
  double flops;
  int batches_in_flight;
  bool is_on_gpu;
  std::vector<NetworkSpeed> speeds;
};

NetworkReport measure_network(const nn::Model& model, NetworkTrial trial, const Notify& notify);

}  // namespace tokin::measure
