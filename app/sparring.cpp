#include "app/sparring.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "engine/formats/kif/kif.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/text.h"
#include "mcts/skill.h"

namespace tokin::app {
namespace {

// Stored games have these words, so they must not change.
constexpr const char* kSideHeader = "Tokinの手番";
constexpr const char* kLevelHeader = "Tokinのレベル";
constexpr const char* kStyleHeader = "Tokinの戦型";
// In the order of OpeningStyle.
constexpr std::array<std::string_view, 3> kStyleWords = {"おまかせ", "居飛車", "振り飛車"};

std::string_view header_value(const GameRecord& record, std::string_view key) {
  const auto found = std::ranges::find(record.headers, key, &Header::key);
  return found == record.headers.end() ? std::string_view() : found->value;
}

// Empty if the word is not among them.
std::optional<int> index_of_word(std::span<const std::string_view> words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional<int>(found - words.begin());
}

Game unfinished_game(const GameRecord& record) {
  if (record.outcome) throw Error("the game is over");
  return record.game();
}

}  // namespace

Position start_of_handicap(std::string_view name) {
  try {
    return parse_kif(fmt::format("手合割：{}\n", on_one_line(name))).start;
  } catch (const Error&) {
    throw Error("there is no handicap {}", in_quotes(name));
  }
}

GameRecord new_sparring_game(const Position& start, const Opponent& opponent, std::string_view user_name) {
  if (Game(start).outcome()) throw Error("the game is over in this position");
  GameRecord record{.start = start};
  record.names[opponent.color] = fmt::format("Tokin Lv{}", opponent.level);
  record.names[opponent.user()] = user_name;
  record.headers = {{"開始日時", fmt::format("{:%Y/%m/%d %H:%M:%S}", fmt::localtime(std::time(nullptr)))},
                    {kSideHeader, std::string(japanese_side_names(start)[opponent.color])},
                    {kLevelHeader, std::to_string(opponent.level)},
                    {kStyleHeader, std::string(kStyleWords[static_cast<int>(opponent.style)])}};
  return record;
}

std::optional<Opponent> opponent_in(const GameRecord& record) {
  const std::optional<int> level = parse_integer<int>(header_value(record, kLevelHeader));
  if (!level || *level < 0 || *level > mcts::kFullSkill) return std::nullopt;
  const std::optional<int> color = index_of_word(japanese_side_names(record.start), header_value(record, kSideHeader));
  if (!color) return std::nullopt;
  const int style = index_of_word(kStyleWords, header_value(record, kStyleHeader)).value_or(0);
  return Opponent{static_cast<Color>(*color), *level, static_cast<player::OpeningStyle>(style)};
}

bool describes_opponent(const Header& header) {
  return header.key == kSideHeader || header.key == kLevelHeader || header.key == kStyleHeader;
}

void add_move(GameRecord& record, Move move) {
  Game game = unfinished_game(record);
  if (!is_legal(game.position(), move)) throw Error("{} is not a legal move", to_usi(move));
  game.play(move);
  record.moves.push_back({move});
  record.outcome = game.outcome(kMostSparringMoves);
}

void resign(GameRecord& record) {
  record.outcome = Outcome{win_for(opponent(unfinished_game(record).position().mover())), Ending::kResignation};
}

void declare_win(GameRecord& record) {
  const Position position = unfinished_game(record).position();
  if (!can_declare_win(position)) throw Error("the position does not allow a declaration");
  record.outcome = Outcome{win_for(position.mover()), Ending::kDeclaration};
}

void take_back(GameRecord& record, Color color) {
  const std::size_t plies = record.mover_at(record.moves.size()) == color ? 2 : 1;
  if (record.moves.size() < plies) throw Error("there is no move to take back");
  const std::size_t kept = record.moves.size() - plies;
  if (std::ranges::any_of(record.variations, [&](const Variation& variation) { return variation.ply >= kept; })) {
    throw Error("the file has a variation that would be lost");
  }
  const auto has_note = [](const RecordedMove& move) { return !move.comment.empty() || !move.bookmarks.empty(); };
  if (std::ranges::any_of(std::span(record.moves).subspan(kept), has_note) || !record.ending_comment.empty()) {
    throw Error("the file has a note that would be lost");
  }
  record.moves.resize(kept);
  record.outcome.reset();
}

int next_level(const GameRecord& finished, const GameRecord* earlier) {
  const auto level_won_by = [](const GameRecord* record, bool is_user) -> std::optional<int> {
    const std::optional<Opponent> tokin = record == nullptr ? std::nullopt : opponent_in(*record);
    if (!tokin || !record->outcome) return std::nullopt;
    if (record->outcome->result != win_for(is_user ? tokin->user() : tokin->color)) return std::nullopt;
    return tokin->level;
  };
  if (const auto level = level_won_by(&finished, true)) return std::min(*level + 1, mcts::kFullSkill);
  const int level = opponent_in(finished).value_or(Opponent()).level;
  const bool has_lost_twice = level_won_by(&finished, false) && level_won_by(earlier, false) == level;
  return has_lost_twice ? std::max(level - 1, 0) : level;
}

}  // namespace tokin::app
