#include "io/text.h"

#include <fmt/core.h>

#include <algorithm>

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

std::string printable(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  constexpr std::size_t kLongestLetter = 4;
  std::size_t size = std::min(text.size(), kLongest);
  const auto is_inside_letter = [&] { return size < text.size() && (text[size] & 0xC0) == 0x80; };
  while (is_inside_letter() && size + kLongestLetter > kLongest + 1) --size;
  // A zero byte would end the message, and others would command the terminal.
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, '?');
  return size < text.size() ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) { return fmt::format("'{}'", printable(text)); }

}  // namespace tokin
