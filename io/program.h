#pragma once

#include <filesystem>

namespace tokin {

std::filesystem::path program_folder();

// A file that comes with Tokin, such as "models/default.onnx", whatever the working directory is.
std::filesystem::path shipped_file(const std::filesystem::path& relative_path);

}  // namespace tokin
