#include "engine/formats/sfen.h"

#include <algorithm>
#include <utility>

#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin {
namespace {

// By colour, then by unpromoted piece type.
constexpr std::array<std::string_view, 2> kSfenLetters = {" PLNSBRGK", " plnsbrgk"};

Piece piece_of_letter(char letter) {
  static constexpr auto kPieces = [] {
    std::array<Piece, 256> pieces{};
    for (const Color color : {kBlack, kWhite}) {
      for (int type = kPawn; type <= kKing; ++type) {
        pieces[kSfenLetters[color][type]] = make_piece(color, static_cast<PieceType>(type));
      }
    }
    return pieces;
  }();
  return kPieces[static_cast<unsigned char>(letter)];
}

bool is_ascii_digit(char letter) { return letter >= '0' && letter <= '9'; }

void parse_sfen_rank(std::string_view text, int rank, Setup& setup) {
  int squares = 0;
  for (std::size_t index = 0; index < text.size() && squares <= 9; ++index) {
    if (is_ascii_digit(text[index]) && text[index] != '0') {
      squares += text[index] - '0';
      continue;
    }
    const bool promotes = text[index] == '+' && index + 1 < text.size();
    if (promotes) ++index;
    const Piece piece = piece_of_letter(text[index]);
    if (piece == kNoPiece || (promotes && !can_promote(type_of(piece)))) {
      throw Error("rank {} of the board, {}, has an unknown piece", rank + 1, in_quotes(text));
    }
    if (++squares > 9) break;
    setup.board[make_square(9 - squares, rank)] =
        promotes ? make_piece(color_of(piece), promoted(type_of(piece))) : piece;
  }
  if (squares != 9) throw Error("rank {} of the board, {}, does not have 9 squares", rank + 1, in_quotes(text));
}

void parse_sfen_board(std::string_view text, Setup& setup) {
  if (std::ranges::count(text, '/') != 8) throw Error("the board {} does not have 9 ranks", in_quotes(text));
  for (int rank = 0; rank < 9; ++rank) {
    const std::size_t slash = text.find('/');
    parse_sfen_rank(text.substr(0, slash), rank, setup);
    text.remove_prefix(slash + 1);
  }
}

void parse_sfen_hands(std::string_view text, Setup& setup) {
  if (text == "-") return;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t digits = std::ranges::find_if_not(rest, is_ascii_digit) - rest.begin();
    const Piece piece = digits < rest.size() ? piece_of_letter(rest[digits]) : kNoPiece;
    if (piece == kNoPiece || type_of(piece) == kKing || digits > 2)
      throw Error("cannot read the hands {}", in_quotes(text));
    int& count = setup.hands[color_of(piece)][type_of(piece)];
    count += parse_integer<int>(rest.substr(0, digits)).value_or(1);
    if (count > kSquareCount) throw Error("the hands {} have too many pieces", in_quotes(text));
    rest.remove_prefix(digits + 1);
  }
}

Position parse_sfen_fields(Words fields) {
  if (fields.size() < 3 || fields.size() > 4) {
    throw Error("an SFEN has a board, a side, hands and a move number, but this has {} field(s)", fields.size());
  }
  Setup setup;
  parse_sfen_board(fields[0], setup);
  if (fields[1] != "b" && fields[1] != "w") throw Error("the side to move is {}, not b or w", in_quotes(fields[1]));
  setup.mover = fields[1] == "b" ? kBlack : kWhite;
  parse_sfen_hands(fields[2], setup);
  if (fields.size() == 4) {
    const auto number = parse_integer<int>(fields[3]);
    if (!number) throw Error("the move number {} is not a number", in_quotes(fields[3]));
    setup.move_number = *number == 0 ? 1 : *number;  // Books write 0 for "any".
  }
  return Position(setup);
}

Square parse_usi_square(std::string_view text) {
  const int file = text[0] - '1';
  const int rank = text[1] - 'a';
  return on_board(file, rank) ? make_square(file, rank) : kNoSquare;
}

std::string usi_square(Square square) {
  return {static_cast<char>('1' + file_of(square)), static_cast<char>('a' + rank_of(square))};
}

void append_sfen_board(std::string& text, const Position& position) {
  for (int rank = 0; rank < 9; ++rank) {
    if (rank > 0) text += '/';
    char empty = '0';
    for (int file = 8; file >= 0; --file) {
      const Piece piece = position.piece_on(make_square(file, rank));
      if (piece == kNoPiece) {
        ++empty;
        continue;
      }
      if (empty != '0') text += std::exchange(empty, '0');
      if (is_promoted(type_of(piece))) text += '+';
      text += kSfenLetters[color_of(piece)][unpromoted(type_of(piece))];
    }
    if (empty != '0') text += empty;
  }
}

void append_sfen_hands(std::string& text, const Position& position) {
  const std::size_t start = text.size();
  for (const Color color : {kBlack, kWhite}) {
    for (auto type = kHandOrder.rbegin(); type != kHandOrder.rend(); ++type) {
      const int count = position.hand(color).count(*type);
      if (count > 1) text += std::to_string(count);
      if (count > 0) text += kSfenLetters[color][*type];
    }
  }
  if (text.size() == start) text += '-';
}

}  // namespace

Position parse_sfen(std::string_view text) { return parse_sfen_fields(split_words(text)); }

std::string to_sfen(const Position& position) {
  constexpr std::size_t kUsualLength = 100;
  std::string text;
  text.reserve(kUsualLength);
  append_sfen_board(text, position);
  text += position.mover() == kBlack ? " b " : " w ";
  append_sfen_hands(text, position);
  text += ' ';
  text += std::to_string(position.move_number());
  return text;
}

Move parse_usi_move(std::string_view text) {
  const bool promotes = text.size() == 5 && text[4] == '+';
  const Square to = text.size() == 4 || promotes ? parse_usi_square(text.substr(2)) : kNoSquare;
  if (to != kNoSquare) {
    const Square from = parse_usi_square(text);
    if (from != kNoSquare && from != to) return Move::board(from, to, promotes);
    const PieceType type = type_of(piece_of_letter(text[0]));
    if (text[1] == '*' && !promotes && type != kNoPieceType && type != kKing) return Move::drop(type, to);
  }
  throw Error("{} is not a USI move", in_quotes(text));
}

Move parse_legal_move(const Position& position, std::string_view text) {
  const Move move = parse_usi_move(text);
  if (!is_legal(position, move)) throw Error("{} is illegal in {}", text, to_sfen(position));
  return move;
}

std::string to_usi(Move move) {
  if (move.is_drop()) return std::string{kSfenLetters[kBlack][move.dropped()], '*'} + usi_square(move.to());
  return usi_square(move.from()) + usi_square(move.to()) + (move.promotes() ? "+" : "");
}

std::string to_usi(std::span<const Move> moves) {
  std::string text;
  for (const Move move : moves) {
    if (!text.empty()) text += ' ';
    text += to_usi(move);
  }
  return text;
}

Game parse_game(std::string_view text) {
  const std::vector<std::string_view> all_words = split_words(text);
  Words words = all_words;
  for (const std::string_view keyword : {"position", "sfen"}) {
    if (!words.empty() && words[0] == keyword) words = words.subspan(1);
  }
  const Words start = words.first(std::ranges::find(words, "moves") - words.begin());
  const Words moves = words.subspan(std::min(words.size(), start.size() + 1));
  if (moves.size() > kMaxGamePlies) throw Error("the game has more than {} moves", kMaxGamePlies);

  Game game(start.size() == 1 && start[0] == "startpos" ? Position() : parse_sfen_fields(start));
  for (const std::string_view word : moves) {
    try {
      game.play(parse_legal_move(game.position(), word));
    } catch (const Error& error) {
      throw Error("move {}: {}", game.moves().size() + 1, error.what());
    }
  }
  return game;
}

std::vector<std::string> usi_words(std::span<const Move> moves) {
  std::vector<std::string> words(moves.size());
  std::ranges::transform(moves, words.begin(), [](Move move) { return to_usi(move); });
  return words;
}

std::string to_usi(const Game& game) {
  std::string text = game.start().setup() == Position().setup() ? "startpos" : "sfen " + to_sfen(game.start());
  if (!game.moves().empty()) text += " moves " + to_usi(game.moves());
  return text;
}

}  // namespace tokin
