#pragma once

#include <filesystem>

#include "nn/network.h"

namespace tokin::nn {

// Reads a network with dlshogi's inputs and outputs. Throws Error, or UnknownLayout, with the file, the node and the
// cause.
Network import_onnx(const std::filesystem::path& file);

}  // namespace tokin::nn
