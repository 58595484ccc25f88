#pragma once

#include <bit>
#include <cstring>
#include <string>

// The integers of the binary formats.
namespace tokin {

static_assert(std::endian::native == std::endian::little);

template <class Integer>
Integer load_integer(const char* bytes) {
  Integer value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class Integer, class Value>
void append_integer(std::string& bytes, Value value) {
  const auto narrowed = static_cast<Integer>(value);
  bytes.append(reinterpret_cast<const char*>(&narrowed), sizeof narrowed);
}

}  // namespace tokin
