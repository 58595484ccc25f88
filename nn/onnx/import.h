#pragma once

#include <filesystem>

#include "nn/network.h"

namespace tokin::nn {

// Reads a network in one of dlshogi's layouts. Throws Error, or UnknownLayout, with the file, the node and the cause.
Network import_onnx(const std::filesystem::path& file);

}  // namespace tokin::nn
