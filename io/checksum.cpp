#include "io/checksum.h"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include "io/files.h"

namespace tokin {

std::string checksum_of(const std::filesystem::path& path) {
  std::ifstream file = open_file(path);
  boost::crc_32_type checksum;
  std::string block(1 << 16, 0);
  while (const std::size_t size = read_some(file, block.data(), block.size()))
    checksum.process_bytes(block.data(), size);
  return fmt::format("CRC-32 {:08x}", checksum.checksum());
}

}  // namespace tokin
