#include "book/yaneuraou_lines.h"

#include <algorithm>
#include <array>

#include "engine/formats/sfen.h"
#include "io/error.h"

namespace tokin::book {
namespace {

bool is_absent(std::string_view field) {
  return field.empty() || field == "none" || field == "None" || field == "resign" || field == "win";
}

template <class Integer>
void parse_book_number(std::string_view field, Integer& value) {
  if (is_absent(field)) return;
  const auto number = parse_integer<Integer>(field);
  if (!number) throw Error("{} is not a number", in_quotes(field));
  value = *number;
}

using BookFields = std::array<std::string_view, 5>;

// Extra spaces usually mean nothing, but ShogiHome leaves fields empty: "7g7f none   8" has a count and no score. So
// the line is split both into words and at every single space. The second reading is taken if it gives no negative
// depth, and either has a reply and ends with the count, or has no reply and at most five fields.
BookFields book_fields(std::string_view line) {
  BookFields words;
  BookFields spaced;
  std::size_t count = 0;
  std::size_t last = 0;
  for (std::size_t index = 0; !line.empty() && !is_book_comment(line) && count < words.size(); ++index) {
    const std::string_view field = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(std::min(line.size(), field.size() + 1));
    if (field.empty()) continue;
    const bool is_remark =
        last == spaced.size() - 1 && !spaced[1].empty() && !is_absent(field) && !parse_integer<std::int64_t>(field);
    if (is_remark) break;
    words[count++] = field;
    if (index < spaced.size()) spaced[index] = field;
    last = index;
  }
  const bool lacks_reply = spaced[1].empty() && parse_integer<int>(words[1]);
  const bool has_empty_fields = lacks_reply ? last < spaced.size() : !spaced[1].empty() && last == spaced.size() - 1;
  return has_empty_fields && !spaced[3].starts_with('-') ? spaced : words;
}

bool is_book_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Whether the hands are as to_sfen() writes them: in its order, each piece once, and with no count of 0 or 1.
bool has_usual_hands(std::string_view hands) {
  if (hands == "-") return true;
  for (const char piece : std::string_view("RBGSNLPrbgsnlp")) {
    const std::size_t digits = std::ranges::find_if_not(hands, is_book_digit) - hands.begin();
    if (digits == hands.size() || hands[digits] != piece) continue;
    if (hands[0] == '0' || (hands[0] == '1' && digits == 1)) return false;
    hands.remove_prefix(digits + 1);
    if (hands.empty()) return true;
  }
  return false;
}

// The key, if the SFEN begins with it; otherwise empty. This spares nearly every line of a large book the parser.
std::string_view key_as_written(std::string_view sfen) {
  const std::string_view board = sfen.substr(0, sfen.find(' '));
  std::string_view rest = sfen.substr(board.size());
  if (!consume(rest, " b ") && !consume(rest, " w ")) return {};
  const std::string_view hands = rest.substr(0, rest.find(' '));
  // Counts white space, and runs of empty squares that are written as two digits. A branch would be slower.
  auto oddities = std::ranges::count_if(board, [](char letter) { return letter < ' '; });
  for (std::size_t at = 1; at < board.size(); ++at)
    oddities += static_cast<int>(is_book_digit(board[at - 1])) & static_cast<int>(is_book_digit(board[at]));
  if (oddities > 0 || board.empty() || !has_usual_hands(hands)) return {};
  return {board.data(), hands.data() + hands.size()};
}

}  // namespace

bool is_book_comment(std::string_view text) { return text.starts_with('#') || text.starts_with("//"); }

Entry parse_book_move(std::string_view line) {
  const BookFields fields = book_fields(line);
  Entry entry{.has_score = !is_absent(fields[2])};
  if (!is_absent(fields[0])) entry.move = parse_usi_move(fields[0]);
  if (!is_absent(fields[1])) entry.reply = parse_usi_move(fields[1]);
  parse_book_number(fields[2], entry.score);
  parse_book_number(fields[3], entry.depth);
  parse_book_number(fields[4], entry.count);
  return entry;
}

std::string_view book_key(std::string_view sfen, std::string& storage) {
  if (const std::string_view key = key_as_written(sfen); !key.empty()) return key;
  try {
    storage = to_sfen(parse_sfen(sfen));
  } catch (const Error&) {
    return sfen;
  }
  return std::string_view(storage).substr(0, storage.rfind(' '));
}

BookCursor::BookCursor(std::istream& file, std::uint64_t offset, std::size_t chunk)
    : start_(offset == 0 ? 0 : offset - 1), stream_(file, chunk) {
  file.clear();
  file.seekg(static_cast<std::streamoff>(start_));
  if (offset > 0) stream_.read_line();
}

}  // namespace tokin::book
