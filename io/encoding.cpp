#include "io/encoding.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <iconv.h>
#endif

#include <cstdint>

#include "io/error.h"
#include "io/files.h"

namespace tokin {

#ifdef _WIN32
std::string to_utf8(std::string_view bytes, const char* encoding) {
  const UINT code_page = std::string_view(encoding) == kShiftJis ? 932 : CP_UTF8;
  const auto size = static_cast<int>(bytes.size());
  std::wstring wide(bytes.size(), L'\0');
  wide.resize(MultiByteToWideChar(code_page, 0, bytes.data(), size, wide.data(), size));
  return path_text(wide);
}

std::string to_shift_jis(std::string_view text) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  const int letters = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size);
  std::string bytes(text.size(), '\0');
  bytes.resize(WideCharToMultiByte(932, 0, wide.data(), letters, bytes.data(), size, nullptr, nullptr));
  return bytes;
}
#else
namespace {

std::string recoded(std::string_view bytes, const char* from, const char* to) {
  std::string text(3 * bytes.size(), '\0');  // No byte grows to more than three.
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("this system cannot turn {} into {}", from, to);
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

}  // namespace

std::string to_utf8(std::string_view bytes, const char* encoding) { return recoded(bytes, encoding, kUtf8); }
std::string to_shift_jis(std::string_view text) { return recoded(text, kUtf8, kShiftJis); }
#endif

std::string to_utf8(std::string_view bytes) {
  return to_utf8(bytes, kUtf8) == bytes ? std::string(bytes) : to_utf8(bytes, kShiftJis);
}

}  // namespace tokin
