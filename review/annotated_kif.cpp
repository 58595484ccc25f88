#include "review/annotated_kif.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/score.h"
#include "io/text.h"
#include "review/move_name.h"

namespace tokin::review {
namespace {

constexpr std::string_view kMarkPrefix = "Tokin: ";
constexpr std::string_view kEngineLine = "#エンジン=Tokin";

struct Phrases {
  // By Mark.
  std::array<std::string_view, 5> marks;
  // Takes the fall_text().
  std::string_view fall;
  // Takes the mark, the fall and the best move.
  std::string_view verdict;
  std::string_view hard_to_find;
  // Only in the files of earlier releases.
  std::string_view allows_mate;
  std::string_view decisive;
  // Begins the line with the reason.
  std::string_view why;
  std::string_view full_stop;
  // On the last move of a variation, which shows that the variation is Tokin's.
  std::string_view end_of_variation;
};

constexpr Phrases kJapanese = {{"", "緩手", "疑問手", "悪手", "詰み逃し"},
                               "（勝率 {}）",
                               "{}{}。最善は{}。",
                               "見つけにくい手です。",
                               "この手で詰みが生じました。",
                               "勝負の分かれ目でした。",
                               "理由：",
                               "。",
                               "Tokin: 最善手順はここまで。\n"};
constexpr Phrases kEnglish = {{"", "Inaccuracy", "Mistake", "Blunder", "Missed mate"},
                              " (winning chance {})",
                              "{}{}. Best was {}.",
                              " It was hard to find.",
                              " The move played allows a mate.",
                              " This was the turning point of the game.",
                              "Why: ",
                              ".",
                              "Tokin: end of the better line.\n"};

// `position` is the one after `ply` moves.
std::string score_comment(const GameReview& game, std::size_t ply, const Position& position) {
  const std::vector<Move>& line = game.best_line_at(ply);
  std::string text = fmt::format("#評価値={}\n", score_of_value(game.value_for_black(ply)));
  if (game.positions[ply].is_mate) {
    text = fmt::format("#詰み={}勝ち:{}手\n", position.mover() == kBlack ? "先手" : "後手", line.size());
  }
  if (!line.empty()) {
    // Told of no previous move, so that the line never starts with 同, which ShogiHome cannot read here.
    text += fmt::format("#読み筋={}\n", fmt::join(japanese::to_ki2(position, line), ""));
  }
  return fmt::format("{}{}\n", text, kEngineLine);
}

// Two lines: the verdict and its reason.
std::string mark_comment(const MoveReview& move, const MoveName& best, bool is_decisive, bool is_english) {
  const Phrases& phrases = is_english ? kEnglish : kJapanese;
  const std::string fall = fall_text(move);
  const std::string verdict = fmt::format(fmt::runtime(phrases.verdict), phrases.marks[static_cast<int>(move.mark)],
                                          fall.empty() ? "" : fmt::format(fmt::runtime(phrases.fall), fall),
                                          is_english ? best.western : best.japanese);
  return fmt::format("{0}{1}{2}{3}\n{0}{4}{5}\n", kMarkPrefix, verdict,
                     move.is_best_hard_to_find ? phrases.hard_to_find : "", is_decisive ? phrases.decisive : "",
                     phrases.why, is_english ? move.reason.english : move.reason.japanese);
}

// Empty unless mark_comment() wrote the line. Otherwise what the user has added to it, which is usually "".
std::optional<std::string_view> after_mark_comment(std::string_view line) {
  if (!consume(line, kMarkPrefix)) return std::nullopt;
  for (const Phrases& phrases : {kJapanese, kEnglish}) {
    const auto is_named = [&](std::string_view mark) { return !mark.empty() && line.starts_with(mark); };
    const bool is_reason = line.starts_with(phrases.why);
    const std::size_t end = line.find(phrases.full_stop, is_reason ? 0 : std::min(line.find("▲"), line.find("△")));
    if ((!is_reason && std::ranges::none_of(phrases.marks, is_named)) || end == std::string_view::npos) continue;
    line.remove_prefix(end + phrases.full_stop.size());
    for (const std::string_view remark : {phrases.hard_to_find, phrases.allows_mate, phrases.decisive}) {
      consume(line, remark);
    }
    return trimmed(line);
  }
  return std::nullopt;
}

// The user may have written between Tokin's lines, and another engine's analysis may stand before them.
void remove_own_lines(std::vector<std::string>& lines) {
  std::vector<std::string> kept;
  bool is_before_engine_line = false;
  bool is_in_analysis = false;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (line->starts_with("#エンジン=")) is_in_analysis = *line == kEngineLine;
    is_before_engine_line = is_before_engine_line || is_in_analysis;
    const bool is_score = line->starts_with("#評価値=") || line->starts_with("#詰み=");
    if (is_in_analysis && (is_score || *line == kEngineLine || line->starts_with("#読み筋="))) {
      is_in_analysis = !is_score;
    } else if (const auto added = is_before_engine_line ? after_mark_comment(*line) : std::nullopt) {
      if (!added->empty()) kept.emplace_back(*added);
    } else {
      kept.push_back(*line);
    }
  }
  lines.assign(kept.rbegin(), kept.rend());
}

// Whether it is as annotated_kif() wrote it, without a move or a note of the user's.
bool is_own_variation(const Variation& variation) {
  const GameRecord& play = variation.play;
  if (play.moves.empty() || variation.has_ending || !play.comments.empty() || !play.first_bookmarks.empty())
    return false;
  const std::string& last = play.moves.back().comment;
  const auto is_bare = [&](const RecordedMove& move) {
    return move.bookmarks.empty() && (move.comment.empty() || &move == &play.moves.back());
  };
  return (last == kJapanese.end_of_variation || last == kEnglish.end_of_variation) &&
         std::ranges::all_of(play.moves, is_bare);
}

// Offers `line` instead of the game's move at `ply`, unless a variation there already starts with the same move.
void add_better_line(GameRecord& record, std::size_t ply, const Position& position, const std::vector<Move>& line,
                     const Phrases& phrases) {
  // It must precede the variations that leave the game earlier, or it would branch off one of them.
  auto place = record.variations.begin();
  for (; place != record.variations.end() && place->ply >= ply; ++place) {
    if (place->ply == ply && !place->play.moves.empty() && place->play.moves[0].move == line[0]) return;
  }
  Variation variation{ply, {.start = position}};
  for (const Move move : line) variation.play.moves.push_back({.move = move});
  variation.play.moves.back().comment = phrases.end_of_variation;
  record.variations.insert(place, std::move(variation));
}

}  // namespace

void remove_annotations(GameRecord& record) {
  remove_own_lines(record.comments);
  for (RecordedMove& move : record.moves) {
    const std::vector<std::string_view> written = split_lines(move.comment);
    std::vector<std::string> lines(written.begin(), written.end());
    remove_own_lines(lines);
    move.comment.clear();
    for (const std::string& line : lines) move.comment += line + '\n';
  }
  std::vector<Variation> all = std::exchange(record.variations, {});
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool has_branches = index + 1 < all.size() && all[index + 1].ply > all[index].ply;
    if (has_branches || !is_own_variation(all[index])) record.variations.push_back(std::move(all[index]));
  }
}

std::string annotated_kif(const GameReview& game, bool is_english) {
  const Phrases& phrases = is_english ? kEnglish : kJapanese;
  GameRecord record = game.record;
  Position position = record.start;
  const std::string first_comment = score_comment(game, 0, position);
  for (const std::string_view line : split_lines(first_comment)) record.comments.emplace_back(line);

  const std::optional<std::size_t> decisive = game.decisive_move();
  Move previous{};
  for (std::size_t ply = 0; ply < record.moves.size(); ++ply) {
    RecordedMove& played = record.moves[ply];
    if (const MoveReview& move = game.moves[ply]; move.mark != Mark::kNone) {
      played.comment +=
          mark_comment(move, MoveName(position, move.best_line[0], previous), ply == decisive, is_english);
      add_better_line(record, ply, position, move.best_line, phrases);
    }
    position.play(played.move);
    previous = played.move;
    played.comment += score_comment(game, ply + 1, position);
  }
  return to_kif(record);
}

}  // namespace tokin::review
