#include "engine/formats/csa/csa_board.h"

#include "engine/formats/csa/csa_words.h"
#include "engine/formats/game_builder.h"

namespace tokin {
namespace {

[[noreturn]] void refuse_pieces(std::string_view line) { throw Error("cannot read the pieces {}", in_quotes(line)); }

}  // namespace

void CsaBoard::read(std::string_view line) {
  is_given_ = true;
  const char kind = line.size() > 1 ? line[1] : ' ';
  if (kind >= '1' && kind <= '9') return read_rank(line, kind - '1');
  if ((kind != 'I' && !is_csa_sign(kind)) || line.size() % 4 != 2) refuse_pieces(line);
  if (kind == 'I') setup_.board = Position().setup().board;
  for (std::size_t at = 2; at < line.size(); at += 4) {
    const std::string_view item = line.substr(at, 4);
    if (!(kind == 'I' ? remove(item) : add(color_of_sign(kind), item))) refuse_pieces(line);
  }
}

Setup CsaBoard::setup(Color mover) {
  if (!is_given_) throw Error("the first position is missing: there is no PI or P1 line before this");
  if (ranks_.any() && !ranks_.all()) throw Error("the board has only {} of its 9 ranks", ranks_.count());
  setup_.mover = mover;
  return setup_;
}

// Editors trim and squeeze the spaces round an empty square's star, so columns cannot be counted.
void CsaBoard::read_rank(std::string_view line, int rank) {
  std::string_view cells = trimmed(line.substr(2));
  for (int file = 8; file >= 0; --file, cells = trimmed(cells)) {
    Piece& piece = setup_.board[make_square(file, rank)];
    piece = kNoPiece;
    if (consume(cells, "*")) continue;
    const PieceType type = cells.size() >= 3 ? csa_piece_type(cells.substr(1, 2)) : kNoPieceType;
    if (type == kNoPieceType || !is_csa_sign(cells[0])) refuse_pieces(line);
    piece = make_piece(color_of_sign(cells[0]), type);
    cells.remove_prefix(3);
  }
  if (!cells.empty()) refuse_pieces(line);
  ranks_.set(rank);
}

bool CsaBoard::remove(std::string_view item) {
  const Square square = csa_square(item);
  if (square == kNoSquare || kCsaPieces[type_of(setup_.board[square])] != item.substr(2)) return false;
  setup_.board[square] = kNoPiece;
  return true;
}

bool CsaBoard::add(Color color, std::string_view item) {
  const PieceType type = csa_piece_type(item.substr(2));
  const Square square = csa_square(item);
  if (item == "00AL") {
    hand_over_the_rest(setup_, color);
  } else if (type != kNoPieceType && type <= kGold && item.starts_with("00")) {
    ++setup_.hands[color][type];
  } else if (type != kNoPieceType && square != kNoSquare && setup_.board[square] == kNoPiece) {
    setup_.board[square] = make_piece(color, type);
  } else {
    return false;
  }
  return true;
}

}  // namespace tokin
