#include "engine/formats/training/packed_position.h"

#include <algorithm>

#include "io/error.h"
#include "io/little_endian.h"

namespace tokin {
namespace {

constexpr int kPackedBits = 8 * kPackedPositionBytes;

// Codes from pawn to gold, first bit first. c stands for the colour and p for promotion.
using CodePatterns = std::array<std::string_view, kGold>;

struct Code {
  std::uint8_t bits = 0;
  std::uint8_t length = 0;
};

constexpr Code make_code(std::string_view pattern, Piece piece) {
  Code code;
  for (const char letter : pattern) {
    const bool bit =
        letter == '1' || (letter == 'c' && color_of(piece) == kWhite) || (letter == 'p' && is_promoted(type_of(piece)));
    code.bits |= static_cast<int>(bit) << code.length++;
  }
  return code;
}

// What the next eight bits of a stream begin with. The length is 0 if that is no code.
struct Decoded {
  Piece piece = kNoPiece;
  std::uint8_t length = 0;
};

struct CodeTables {
  std::array<Code, kPieceCount> on_board{};
  std::array<Code, kPieceCount> in_hand{};
  std::array<Code, kGold + 1> out_of_play{};
  std::array<Decoded, 256> board_codes{};
  // A piece that is out of play decodes to kNoPiece.
  std::array<Decoded, 256> hand_codes{};

  constexpr CodeTables(const CodePatterns& board, const CodePatterns& hand, const CodePatterns& absent) {
    const auto enter = [](std::array<Decoded, 256>& table, Code code, Piece piece) {
      for (int bits = code.bits; bits < 256; bits += 1 << code.length) table[bits] = {piece, code.length};
      return code;
    };
    on_board[kNoPiece] = enter(board_codes, make_code("0", kNoPiece), kNoPiece);
    for (const PieceType type : kHandOrder) {
      out_of_play[type] = enter(hand_codes, make_code(absent[type - 1], kNoPiece), kNoPiece);
      for (const Color color : {kBlack, kWhite}) {
        const Piece plain = make_piece(color, type);
        in_hand[plain] = enter(hand_codes, make_code(hand[type - 1], plain), plain);
        for (const Piece piece : {plain, can_promote(type) ? make_piece(color, promoted(type)) : plain}) {
          on_board[piece] = enter(board_codes, make_code(board[type - 1], piece), piece);
        }
      }
    }
  }
};

constexpr CodeTables kHcpCodes({"10cp", "1100cp", "1110cp", "1101cp", "111110cp", "111111cp", "11110c"},
                               {"00c", "1000c", "1100c", "1010c", "111110c", "111111c", "1110c"},
                               {"010", "10010", "11010", "10110", "1111000", "1111010", "10111"});
constexpr CodeTables kPackedSfenCodes({"10pc", "1100pc", "1101pc", "1110pc", "111110pc", "111111pc", "11110c"},
                                      {"00c", "1000c", "1010c", "1100c", "111100c", "111110c", "1110c"},
                                      {"010", "10010", "10110", "11010", "1111010", "1111110", "11011"});

const CodeTables& codes_of(Packing packing) { return packing == Packing::kHcp ? kHcpCodes : kPackedSfenCodes; }

class BitStream {
 public:
  explicit BitStream(std::string_view bytes = {}) { bytes.copy(bytes_.data(), kPackedPositionBytes); }

  std::string_view bytes() const { return {bytes_.data(), kPackedPositionBytes}; }
  int place() const { return place_; }

  void write(Code code) {
    const int bits = code.bits << place_ % 8;
    bytes_[place_ / 8] = static_cast<char>(bytes_[place_ / 8] | bits);
    bytes_[place_ / 8 + 1] = static_cast<char>(bits >> 8);
    place_ += code.length;
  }

  int read(int length) {
    const int bits = peek() & ((1 << length) - 1);
    place_ += length;
    return bits;
  }

  Piece read(const std::array<Decoded, 256>& codes) {
    const Decoded decoded = codes[peek()];
    if (decoded.length == 0) throw Error("the packed position has an unknown code at bit {}", place_);
    place_ += decoded.length;
    return decoded.piece;
  }

 private:
  int peek() const { return load_integer<std::uint16_t>(&bytes_[place_ / 8]) >> place_ % 8 & 255; }

  // Room for a board of nothing but the longest codes, so that reading one needs no checks.
  std::array<char, kSquareCount + 4> bytes_{};
  unsigned place_ = 0;
};

}  // namespace

void append_packed(std::string& bytes, const Position& position, Packing packing) {
  const CodeTables& codes = codes_of(packing);
  BitStream stream;
  stream.write({position.mover(), 1});
  for (const Color color : {kBlack, kWhite}) {
    const Square king = position.king_square(color);
    if (king == kNoSquare) throw Error("{} has no king, which a packed position needs", color_name(color));
    stream.write({static_cast<std::uint8_t>(king), 7});
  }
  auto absent = kPiecesInSet;
  for (Square square = 0; square < kSquareCount; ++square) {
    const Piece piece = position.piece_on(square);
    --absent[unpromoted(type_of(piece))];
    if (type_of(piece) != kKing) stream.write(codes.on_board[piece]);
  }
  for (const Color color : {kBlack, kWhite}) {
    for (const PieceType type : kHandOrder) {
      const int count = position.hand(color).count(type);
      absent[type] -= count;
      for (int index = 0; index < count; ++index) stream.write(codes.in_hand[make_piece(color, type)]);
    }
  }
  for (const PieceType type : kHandOrder) {
    for (int index = 0; index < absent[type]; ++index) stream.write(codes.out_of_play[type]);
  }
  bytes += stream.bytes();
}

Position unpack_position(std::string_view bytes, Packing packing, int move_number) {
  const CodeTables& codes = codes_of(packing);
  BitStream stream(bytes);
  Setup setup{.mover = static_cast<Color>(stream.read(1)), .move_number = move_number};
  for (const Color color : {kBlack, kWhite}) {
    const Square king = stream.read(7);
    if (king == kNoSquare) continue;
    if (king > kNoSquare || setup.board[king] != kNoPiece) {
      throw Error("the packed position has {}'s king on the impossible square {}", color_name(color), king);
    }
    setup.board[king] = make_piece(color, kKing);
  }
  for (Piece& piece : setup.board) {
    if (piece == kNoPiece) piece = stream.read(codes.board_codes);
  }
  while (stream.place() < kPackedBits) {
    const Piece piece = stream.read(codes.hand_codes);
    if (piece != kNoPiece) ++setup.hands[color_of(piece)][type_of(piece)];
  }
  if (stream.place() != kPackedBits) throw Error("the packed position runs past its {} bits", kPackedBits);
  return Position(setup);
}

}  // namespace tokin
