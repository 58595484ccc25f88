#pragma once

#include <filesystem>

namespace tokin {

std::filesystem::path program_folder();

// Where packages from PyPI are looked for: the program's folder, unless Tokin runs as one of them and has said where.
std::filesystem::path packages_folder();
void set_packages_folder(const std::filesystem::path& folder);

// A file that comes with Tokin, such as "models/default.onnx", whatever the working directory is.
std::filesystem::path shipped_file(const std::filesystem::path& relative_path);

}  // namespace tokin
