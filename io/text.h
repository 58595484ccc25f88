#pragma once

#include <charconv>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tokin {

using Words = std::span<const std::string_view>;

// Without a leading UTF-8 byte-order mark and without white space at either end.
std::string_view trimmed(std::string_view text);

// The runs of text between white space. They point into `text`.
std::vector<std::string_view> split_words(std::string_view text);

// Removes the prefix if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes the first line and its LF, and returns it trimmed.
std::string_view consume_line(std::string_view& text);

// The lines of a text in which each ends in LF, as they are.
std::vector<std::string_view> split_lines(std::string_view text);

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

// As to_utf8(), and safe to show on a terminal: each control code but the tab becomes a question mark.
std::string without_control_codes(std::string_view text);
// With spaces for control codes, so that users' text cannot start a line of its own in a file.
std::string on_one_line(std::string_view text);
// Users' text as an error message shows it: without control codes, and cut short if it is long.
std::string printable(std::string_view text);
std::string in_quotes(std::string_view text);

// Empty unless all of the text is one integer that fits the type.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

}  // namespace tokin
