#include "io/encoding.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <iconv.h>
#endif

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cstdint>
#include <memory>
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
// Opening one takes far longer than converting a line, so each thread keeps its own. Neither encoding has a state.
iconv_t converter_between(CodePage from, CodePage to) {
  const auto name = [](CodePage page) { return page == CodePage::kUtf8 ? "UTF-8" : "CP932"; };
  struct Closer {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };
  using Converter = std::unique_ptr<std::remove_pointer_t<iconv_t>, Closer>;
  thread_local std::array<Converter, 2> converters;
  Converter& converter = converters[from == CodePage::kUtf8 ? 0 : 1];
  if (converter) return converter.get();
  iconv_t opened = iconv_open(name(to), name(from));
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw Error("this system cannot turn {} into {}", name(from), name(to));
  }
  converter.reset(opened);
  return opened;
}

std::string recoded(std::string_view bytes, CodePage from, CodePage to) {
  std::string text(3 * bytes.size(), '\0');  // No byte grows to more than three.
  iconv_t converter = converter_between(from, to);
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
  text.resize(text.size() - out_left);
  return text;
}
#endif

std::string from_shift_jis(std::string_view bytes) {
  return bytes.empty() ? "" : recoded(bytes, CodePage::kShiftJis, CodePage::kUtf8);
}

// Takes the bytes as UTF-8, and calls visit(offset, size, is_valid) for each letter or fault beyond ASCII, until that
// returns false. Returns whether it came to the end.
template <class Visit>
bool visit_utf8(std::string_view bytes, Visit visit) {
  namespace utf = boost::locale::utf;
  const char* const end = bytes.data() + bytes.size();
  for (const char* next = bytes.data(); next != end;) {
    if ((*next & 0x80) == 0) {
      ++next;
      continue;
    }
    const char* const first = next;
    const utf::code_point letter = utf::utf_traits<char>::decode(next, end);
    if (letter == utf::illegal) next = first + 1;
    if (!visit(first - bytes.data(), next - first, letter != utf::illegal && letter != utf::incomplete)) return false;
  }
  return true;
}

bool is_utf8(std::string_view bytes) {
  return visit_utf8(bytes, [](std::size_t, std::size_t, bool is_valid) { return is_valid; });
}

// Whether it is ASCII, or has more Japanese letters, of three bytes or more, than faults. Shift_JIS often forms shorter
// letters by chance.
bool seems_utf8(std::string_view line) {
  std::ptrdiff_t balance = 0;
  visit_utf8(line, [&](std::size_t, std::size_t size, bool is_valid) {
    balance += !is_valid ? -1 : size >= 3 ? 1 : 0;
    return true;
  });
  return balance > 0 || is_ascii(line);
}

std::string with_faults_marked(std::string_view bytes) {
  std::string text(bytes);
  visit_utf8(bytes, [&](std::size_t offset, std::size_t size, bool is_valid) {
    if (!is_valid) text.replace(offset, size, size, '?');
    return true;
  });
  return text;
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

std::string to_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  // Lines of Shift_JIS are converted together, which is several times as fast as one by one.
  std::size_t converted = 0;
  for (std::size_t start = 0; start < bytes.size();) {
    const std::size_t end = std::min(bytes.size() - 1, bytes.find('\n', start)) + 1;
    if (const std::string_view line = bytes.substr(start, end - start); seems_utf8(line)) {
      text += from_shift_jis(bytes.substr(converted, start - converted));
      text += with_faults_marked(line);
      converted = end;
    }
    start = end;
  }
  return std::move(text) + from_shift_jis(bytes.substr(converted));
}

std::string to_shift_jis(std::string_view text) { return recoded(text, CodePage::kUtf8, CodePage::kShiftJis); }

bool is_stored_form_of(std::string_view stored, std::string_view text) {
  const auto stands_for = [](char kept, char byte) { return kept == byte || (kept == '?' && (byte & 0x80) != 0); };
  return stored == text || std::ranges::equal(stored, to_shift_jis(text), stands_for);
}

}  // namespace tokin
