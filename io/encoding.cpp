#include "io/encoding.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <iconv.h>
#endif

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cstdint>
#include <utility>

#include "io/error.h"

namespace tokin {
namespace {

// By their numbers on Windows.
enum class CodePage : std::uint16_t { kShiftJis = 932, kUtf8 = 65001 };

#ifdef _WIN32
std::string recoded(std::string_view bytes, CodePage from, CodePage to) {
  const auto size = static_cast<int>(bytes.size());
  std::wstring wide(bytes.size(), L'\0');
  const int letters = MultiByteToWideChar(static_cast<UINT>(from), 0, bytes.data(), size, wide.data(), size);
  std::string text(3 * bytes.size(), '\0');  // No byte grows to more than three.
  text.resize(
      WideCharToMultiByte(static_cast<UINT>(to), 0, wide.data(), letters, text.data(), 3 * size, nullptr, nullptr));
  return text;
}
#else
std::string recoded(std::string_view bytes, CodePage from, CodePage to) {
  const auto name = [](CodePage page) { return page == CodePage::kUtf8 ? "UTF-8" : "CP932"; };
  std::string text(3 * bytes.size(), '\0');  // No byte grows to more than three.
  iconv_t converter = iconv_open(name(to), name(from));
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error("this system cannot turn {} into {}", name(from), name(to));
  }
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
#endif

// Bytes taken as UTF-8, and how well they fit it.
struct Utf8Reading {
  std::string text;
  // Letters of three bytes or more, as Japanese ones are. Shift_JIS often forms shorter ones by chance.
  std::size_t long_letters = 0;
  std::size_t faults = 0;

  explicit Utf8Reading(std::string_view bytes) : text(bytes) {
    namespace utf = boost::locale::utf;
    for (auto next = text.begin(); next != text.end();) {
      const auto first = next;
      const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
      if (letter == utf::illegal || letter == utf::incomplete) {
        if (letter == utf::illegal) next = first + 1;
        std::fill(first, next, '?');
        ++faults;
      } else if (next - first >= 3) {
        ++long_letters;
      }
    }
  }
};

}  // namespace

std::string to_utf8(std::string_view bytes) {
  if (Utf8Reading whole(bytes); whole.faults == 0) return std::move(whole.text);
  std::string text;
  while (!bytes.empty()) {
    const std::string_view line = bytes.substr(0, std::min(bytes.size() - 1, bytes.find('\n')) + 1);
    const Utf8Reading reading(line);
    const bool is_ascii = std::ranges::all_of(line, [](unsigned char byte) { return byte < 0x80; });
    text += is_ascii || reading.long_letters > reading.faults ? reading.text
                                                              : recoded(line, CodePage::kShiftJis, CodePage::kUtf8);
    bytes.remove_prefix(line.size());
  }
  return text;
}

std::string to_shift_jis(std::string_view text) { return recoded(text, CodePage::kUtf8, CodePage::kShiftJis); }

bool is_stored_form_of(std::string_view stored, std::string_view text) {
  const auto stands_for = [](char kept, char byte) { return kept == byte || (kept == '?' && (byte & 0x80) != 0); };
  return stored == text || std::ranges::equal(stored, to_shift_jis(text), stands_for);
}

}  // namespace tokin
