#pragma once

#include <filesystem>
#include <string>

namespace tokin {

// Such as "CRC-32 0123abcd". It tells a file from another of the same name: networks are often all called model.onnx.
std::string checksum_of(const std::filesystem::path& path);

}  // namespace tokin
