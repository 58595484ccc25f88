#include "io/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/encoding.h"

namespace tokin {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// In place of find_first_of(), which calls memchr() for each byte.
constexpr auto is_space = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };

}  // namespace

std::string_view trimmed(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split_words(std::string_view text) {
  text = trimmed(text);
  std::vector<std::string_view> words;
  const char* const last = text.data() + text.size();
  for (const char* start = text.data(); start != last;) {
    const char* const end = std::find_if(start, last, is_space);
    words.emplace_back(start, end);
    start = std::find_if_not(end, last, is_space);
  }
  return words;
}

std::string_view consume_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    consume_line(text);
  }
  return lines;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string without_control_codes(std::string_view text) {
  std::string shown;
  for (const char byte : to_utf8(text)) {
    const auto code = static_cast<unsigned char>(byte);
    // U+0080 to U+009F are control codes too, and are C2 80 to C2 9F in UTF-8.
    const bool is_high_control = code < 0xA0 && shown.ends_with('\xC2');
    if (is_high_control) shown.pop_back();
    shown += is_high_control || code == 0x7F || (code < ' ' && code != '\t') ? '?' : byte;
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
  std::string shown = without_control_codes(text.substr(0, 4 * kLongest));
  if (shown.size() <= kLongest) return shown;
  std::size_t size = kLongest;
  while ((shown[size] & 0xC0) == 0x80) --size;  // Back to the first byte of a letter.
  return shown.substr(0, size) + "...";
}

std::string in_quotes(std::string_view text) { return fmt::format("'{}'", printable(text)); }

}  // namespace tokin
