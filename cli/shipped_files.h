#pragma once

#include <filesystem>

namespace tokin::cli {

std::filesystem::path program_folder();

// A file that comes with Tokin, such as "models/default.onnx", whatever the working directory is.
std::filesystem::path shipped_file(const std::filesystem::path& relative_path);

// The file that the user named, or else the opening list that comes with Tokin.
std::filesystem::path openings_file(const std::filesystem::path& named = {});

}  // namespace tokin::cli
