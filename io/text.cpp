#include "io/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace tokin {
namespace {

constexpr std::string_view kWhiteSpace = " \t\r\n\v\f";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

std::string_view trimmed(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kWhiteSpace)));
  return text.substr(0, text.find_last_not_of(kWhiteSpace) + 1);
}

std::vector<std::string_view> split_words(std::string_view text) {
  text = trimmed(text);
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = text.find_first_of(kWhiteSpace, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(kWhiteSpace, end);
  }
  return words;
}

std::string_view consume_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string without_control_codes(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string shown;
  while (!text.empty()) {
    const char* next = text.data();
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.data() + text.size());
    const bool is_valid = letter != utf::illegal && letter != utf::incomplete;
    const bool is_control = (letter < ' ' && letter != '\t') || (letter >= 0x7F && letter < 0xA0);
    const std::size_t size = is_valid ? next - text.data() : 1;
    shown += is_valid && !is_control ? text.substr(0, size) : "?";
    text.remove_prefix(size);
  }
  return shown;
}

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return line;
}

std::string printable(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  constexpr std::size_t kLongestLetter = 4;
  std::size_t size = std::min(text.size(), kLongest);
  const auto is_inside_letter = [&] { return size < text.size() && (text[size] & 0xC0) == 0x80; };
  while (is_inside_letter() && size + kLongestLetter > kLongest + 1) --size;
  const std::string shown = without_control_codes(text.substr(0, size));
  return size < text.size() ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) { return fmt::format("'{}'", printable(text)); }

}  // namespace tokin
