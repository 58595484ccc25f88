#include "engine/formats/kif.h"

#include <boost/algorithm/string/replace.hpp>

#include "engine/formats/game_builder.h"
#include "io/encoding.h"

namespace tokin {
namespace {

template <class Value>
using KifWord = std::pair<std::string_view, Value>;

constexpr auto kKifPieces = std::to_array<KifWord<PieceType>>({{"歩", kPawn},
                                                               {"香", kLance},
                                                               {"桂", kKnight},
                                                               {"銀", kSilver},
                                                               {"角", kBishop},
                                                               {"飛", kRook},
                                                               {"金", kGold},
                                                               {"玉", kKing},
                                                               {"王", kKing},
                                                               {"と", kPromotedPawn},
                                                               {"成香", kPromotedLance},
                                                               {"杏", kPromotedLance},
                                                               {"成桂", kPromotedKnight},
                                                               {"圭", kPromotedKnight},
                                                               {"成銀", kPromotedSilver},
                                                               {"全", kPromotedSilver},
                                                               {"馬", kHorse},
                                                               {"龍", kDragon},
                                                               {"竜", kDragon}});

constexpr auto kKifSides =
    std::to_array<KifWord<Color>>({{"先手", kBlack}, {"下手", kBlack}, {"後手", kWhite}, {"上手", kWhite}});

// The squares, as file and rank, that White leaves empty.
constexpr auto kKifHandicaps = std::to_array<KifWord<std::string_view>>({{"平手", ""},
                                                                         {"香落ち", "11"},
                                                                         {"右香落ち", "91"},
                                                                         {"両香落ち", "1191"},
                                                                         {"角落ち", "22"},
                                                                         {"飛車落ち", "82"},
                                                                         {"飛香落ち", "8211"},
                                                                         {"二枚落ち", "8222"},
                                                                         {"三枚落ち", "822211"},
                                                                         {"四枚落ち", "82221191"},
                                                                         {"五枚落ち", "8222119181"},
                                                                         {"左五枚落ち", "8222119121"},
                                                                         {"六枚落ち", "822211912181"},
                                                                         {"左七枚落ち", "82221191218131"},
                                                                         {"右七枚落ち", "82221191218171"},
                                                                         {"八枚落ち", "8222119121813171"},
                                                                         {"十枚落ち", "82221191218131714161"}});

// Three ways to write 1 to 9.
constexpr std::array<std::string_view, 3> kKifDigits = {"123456789", "１２３４５６７８９", "一二三四五六七八九"};

template <class Value, std::size_t kSize>
std::optional<Value> consume_word(std::string_view& text, const std::array<KifWord<Value>, kSize>& words) {
  for (const auto& [word, value] : words) {
    if (consume(text, word)) return value;
  }
  return std::nullopt;
}

// 0 if there is none.
int consume_digit(std::string_view& text) {
  for (const std::string_view digits : kKifDigits) {
    const std::size_t width = digits.size() / 9;
    for (int digit = 1; digit <= 9; ++digit) {
      if (consume(text, digits.substr((digit - 1) * width, width))) return digit;
    }
  }
  return 0;
}

Square consume_square(std::string_view& text) {
  const int file = consume_digit(text) - 1;
  const int rank = consume_digit(text) - 1;
  return on_board(file, rank) ? make_square(file, rank) : kNoSquare;
}

// "( 1:05/00:12:30)" is 65 seconds.
std::optional<int> kif_milliseconds(std::string_view text) {
  text = trimmed(text);
  if (!consume(text, "(")) return std::nullopt;
  text = trimmed(text.substr(0, text.find_first_of("/)")));
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto minutes = parse_integer<std::int16_t>(text.substr(0, colon));
  const auto seconds = parse_integer<std::uint8_t>(text.substr(colon + 1));
  return minutes >= 0 && seconds ? std::optional((*minutes * 60 + *seconds) * 1000) : std::nullopt;
}

class KifParser {
 public:
  GameRecord parse(std::string_view text) {
    game_.read_lines(text, 1, [this](std::string_view line) { read_line(line); });
    if (!game_.has_started()) {
      if (!is_kif_) throw Error("line 1: this is not KIF: it has no board, handicap or moves");
      game_.at_latest_line([this] { start(); });
    }
    return game_.finish();
  }

 private:
  void read_line(std::string_view line) {
    is_in_variation_ = is_in_variation_ || line.starts_with("変化");
    if (is_in_variation_ || line[0] == '#' || line[0] == '&') return;
    if (consume(line, "*")) {
      if (game_.record.moves.empty()) game_.add_comment(trimmed(line));
    } else if (line[0] >= '0' && line[0] <= '9' && !line.starts_with("9 8 7")) {
      read_numbered_line(line);
    } else if (line.starts_with("▲") || line.starts_with("△")) {
      throw Error("the moves are in KI2, which is not read; save the game as KIF");
    } else if (consume(line, "まで")) {
      if (game_.has_started() && !has_ended_) read_verdict(line);
    } else if (!game_.has_started()) {
      read_header(line);
    } else if (line.starts_with("手数-")) {
      throw Error("a second game begins, and a KIF file holds one");
    }
  }

  void read_header(std::string_view line) {
    if (line[0] == '|') return read_rank(line);
    if (line.starts_with("手数-")) return start();
    if (const auto color = consume_word(line, kKifSides)) {
      if (line.starts_with("番")) mover_ = color;
      if (consume(line, ":")) game_.record.names[*color] = trimmed(line);
      if (consume(line, "の持駒:")) read_hand(*color, trimmed(line));
    } else if (consume(line, "手合割:")) {
      handicap_ = trimmed(line);
      is_kif_ = true;
    } else if (consume(line, "棋戦:")) {
      game_.record.event = trimmed(line);
    }
  }

  void read_rank(std::string_view line) {
    if (ranks_ == 9) throw Error("the board has more than 9 ranks");
    is_kif_ = true;
    std::string_view cells = trimmed(line.substr(1));
    for (int file = 8; file >= 0; --file, cells = trimmed(cells)) {
      if (consume(cells, "・")) continue;
      const Color color = consume(cells, "v") || consume(cells, "V") ? kWhite : kBlack;
      consume(cells, "^");
      const auto type = consume_word(cells, kKifPieces);
      if (!type) throw Error("cannot read the pieces {}", in_quotes(line));
      setup_.board[make_square(file, ranks_)] = make_piece(color, *type);
    }
    if (!cells.starts_with('|')) throw Error("the rank {} does not have 9 squares", in_quotes(line));
    ++ranks_;
  }

  void read_hand(Color color, std::string_view text) {
    setup_.hands[color] = {};
    for (std::string_view rest = text; !rest.empty() && rest != "なし"; rest = trimmed(rest)) {
      const auto type = consume_word(rest, kKifPieces);
      if (!type || *type > kGold) throw Error("cannot read the hand {}", in_quotes(text));
      const int tens = consume(rest, "十") ? 10 : 0;
      setup_.hands[color][*type] += std::max(1, tens + consume_digit(rest));
    }
  }

  // A diagram overrides the handicap, which is often left at 平手 beside one.
  void start() {
    if (ranks_ == 0) {
      std::string_view name = handicap_.empty() ? "平手" : handicap_;
      auto removed = consume_word(name, kKifHandicaps);
      if (!removed) throw Error("the handicap {} is unknown, and there is no diagram", in_quotes(handicap_));
      setup_.board = Position().setup().board;
      setup_.mover = removed->empty() ? kBlack : kWhite;
      while (!removed->empty()) setup_.board[consume_square(*removed)] = kNoPiece;
    } else if (ranks_ != 9) {
      throw Error("the board has only {} of its 9 ranks", ranks_);
    }
    setup_.mover = mover_.value_or(setup_.mover);
    game_.start(setup_);
  }

  void read_numbered_line(std::string_view line) {
    if (!game_.has_started()) start();
    const std::size_t digits = std::min(line.size(), line.find_first_not_of("0123456789"));
    const int number = parse_integer<int>(line.substr(0, digits)).value_or(0);
    if (last_number_ && number - 1 != *last_number_) throw Error("move {} follows move {}", number, *last_number_);
    last_number_ = number;
    std::string_view text = trimmed(line.substr(digits));
    if (read_ending(text)) return;
    if (has_ended_) throw Error("the move {} comes after the end of the game", in_quotes(line));
    const std::optional<Move> move = consume_move(text);
    if (!move) throw Error("{} is not a KIF move", in_quotes(line));
    game_.play(*move, line);
    if (RecordedMove* played = game_.last_move()) played->milliseconds = kif_milliseconds(text);
  }

  // Move{}, which is never legal, if the text names the wrong piece.
  std::optional<Move> consume_move(std::string_view& text) {
    if (!consume(text, "▲")) consume(text, "△");
    const RecordedMove* last = game_.last_move();
    const Square to = !consume(text, "同") ? consume_square(text) : last != nullptr ? last->move.to() : kNoSquare;
    text = trimmed(text);
    const auto type = consume_word(text, kKifPieces);
    if (to == kNoSquare || !type) return std::nullopt;
    if (consume(text, "打")) return Move::drop(*type, to);
    const bool promotes = !consume(text, "不成") && consume(text, "成");
    const Square from = consume(text, "(") ? consume_square(text) : kNoSquare;
    if (from == kNoSquare || !consume(text, ")")) return std::nullopt;
    return type_of(game_.position().piece_on(from)) == *type ? Move::board(from, to, promotes) : Move{};
  }

  bool read_ending(std::string_view text) {
    const auto endings = std::to_array<KifWord<std::optional<Outcome>>>({
        {"投了", game_.mover_loses(Ending::kResignation)},
        {"詰み", game_.mover_loses(Ending::kCheckmate)},
        {"切れ負け", game_.mover_loses(Ending::kTimeUp)},
        {"時間切れ", game_.mover_loses(Ending::kTimeUp)},
        {"Time-up", game_.mover_loses(Ending::kTimeUp)},
        {"反則負け", game_.mover_loses(Ending::kIllegalMove)},
        {"反則勝ち", game_.mover_wins(Ending::kIllegalMove)},
        {"入玉勝ち", game_.mover_wins(Ending::kDeclaration)},
        {"不戦勝", game_.mover_wins(Ending::kAbnormal)},
        {"不戦敗", game_.mover_loses(Ending::kAbnormal)},
        {"千日手", Outcome{Result::kDraw, Ending::kRepetition}},
        {"持将棋", Outcome{Result::kDraw, Ending::kMoveLimit}},
        {"最大手数", Outcome{Result::kDraw, Ending::kMoveLimit}},
        {"中断", std::nullopt},
        {"不詰", std::nullopt},
        {"封じ手", std::nullopt},
    });
    const auto outcome = consume_word(text, endings);
    if (outcome && !has_ended_) game_.record.outcome = *outcome;
    has_ended_ = has_ended_ || outcome.has_value();
    return outcome.has_value();
  }

  // "まで77手で先手の勝ち" is all that some programs say about the end.
  void read_verdict(std::string_view text) {
    const auto says = [&](std::string_view words) { return text.find(words) != std::string_view::npos; };
    const Ending ending = says("反則") ? Ending::kIllegalMove : says("切れ") ? Ending::kTimeUp : Ending::kUnknown;
    for (const auto& [side, color] : kKifSides) {
      if (!says(fmt::format("{}の", side))) continue;
      if (says("勝ち")) game_.record.outcome = {win_for(color), ending};
      if (says("負け") && !says("勝ち")) game_.record.outcome = {win_for(opponent(color)), ending};
    }
    if (says("手で")) read_ending(text.substr(text.find("手で") + std::string_view("手で").size()));
  }

  GameBuilder game_;
  Setup setup_;
  std::string_view handicap_;
  std::optional<Color> mover_;
  std::optional<int> last_number_;
  int ranks_ = 0;
  bool is_kif_ = false;
  bool has_ended_ = false;
  bool is_in_variation_ = false;
};

}  // namespace

GameRecord parse_kif(std::string_view bytes) {
  // KIF has two forms, which go by the same extension. The 手 of its headings shows UTF-8 even if a byte is damaged.
  std::string text = bytes.find("手") == std::string_view::npos ? to_utf8(bytes) : to_utf8(bytes, kUtf8);
  boost::replace_all(text, "　", " ");
  boost::replace_all(text, "：", ":");
  return KifParser().parse(text);
}

}  // namespace tokin
