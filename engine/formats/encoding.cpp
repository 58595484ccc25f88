#include "engine/formats/encoding.h"

#include <iconv.h>

#include <cstdint>

#include "engine/error.h"

namespace tokin {

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text(3 * bytes.size(), '\0');  // No byte grows to more than three.
  iconv_t converter = iconv_open(kUtf8, encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("this system cannot read {} text", encoding);
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  while (in_left > 0 && iconv(converter, &in, &in_left, &out, &out_left) == SIZE_MAX) {
    *out++ = '?';
    --out_left;
    ++in;
    --in_left;
  }
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace tokin
