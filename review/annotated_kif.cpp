#include "review/annotated_kif.h"

#include <fmt/ranges.h>

#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/score.h"
#include "io/text.h"

namespace tokin::review {
namespace {

constexpr std::string_view kMarkPrefix = "Tokin: ";
constexpr std::string_view kEngineLine = "#エンジン=Tokin";

struct Phrases {
  // By Mark.
  std::array<std::string_view, 5> marks;
  // Of the mark, the two winning chances and the best move.
  std::string_view verdict;
  std::string_view hard_to_find;
  std::string_view allows_mate;
};

constexpr Phrases kJapanese = {{"", "緩手", "疑問手", "悪手", "詰み逃し"},
                               "{}（勝率 {:.0f}% → {:.0f}%）。最善は{}。",
                               "見つけにくい手です。",
                               "この手で詰みが生じました。"};
constexpr Phrases kEnglish = {{"", "Inaccuracy", "Mistake", "Blunder", "Missed mate"},
                              "{}: the winning chance falls from {:.0f}% to {:.0f}%. Best was {}.",
                              " It was hard to find.",
                              " The move played allows a mate."};

// `position` is the one after `ply` moves.
std::string score_comment(const GameReview& game, std::size_t ply, const Position& position) {
  const Assessment& assessment = game.positions[ply];
  std::string text = fmt::format("#評価値={}\n", score_of_value(game.value_for_black(ply)));
  if (assessment.is_mate) {
    text = fmt::format("#詰み={}勝ち:{}手\n", position.mover() == kBlack ? "先手" : "後手", assessment.line.size());
  }
  if (!assessment.line.empty()) {
    const Move previous = ply > 0 ? game.record.moves[ply - 1].move : Move{};
    text += fmt::format("#読み筋={}\n", fmt::join(japanese::to_ki2(position, assessment.line, previous), ""));
  }
  return fmt::format("{}{}\n", text, kEngineLine);
}

std::string mark_comment(const MoveReview& move, const std::string& best, const Phrases& phrases) {
  const std::string verdict = fmt::format(fmt::runtime(phrases.verdict), phrases.marks[static_cast<int>(move.mark)],
                                          100 * move.best_value, 100 * move.value, best);
  return fmt::format("{}{}{}{}\n", kMarkPrefix, verdict, move.is_best_hard_to_find ? phrases.hard_to_find : "",
                     move.allows_mate ? phrases.allows_mate : "");
}

void remove_own_lines(std::vector<std::string>& lines) {
  auto end = std::ranges::find(lines, kEngineLine);
  if (end == lines.end()) return;
  auto begin = end++;
  for (const std::string_view prefix : std::array<std::string_view, 4>{"#読み筋=", "#評価値=", "#詰み=", kMarkPrefix}) {
    if (begin != lines.begin() && (begin - 1)->starts_with(prefix)) --begin;
  }
  lines.erase(begin, end);
}

}  // namespace

void remove_annotations(GameRecord& record) {
  remove_own_lines(record.comments);
  for (RecordedMove& move : record.moves) {
    std::vector<std::string> lines;
    for (std::string_view rest = move.comment; !rest.empty();) lines.emplace_back(consume_line(rest));
    remove_own_lines(lines);
    move.comment.clear();
    for (const std::string& line : lines) move.comment += line + '\n';
  }
}

std::string annotated_kif(const GameReview& game, bool is_english) {
  GameRecord record = game.record;
  Position position = record.start;
  const std::string first_comment = score_comment(game, 0, position);
  for (std::string_view lines = first_comment; !lines.empty();) record.comments.emplace_back(consume_line(lines));

  std::vector<Branch> branches;
  Move previous{};
  for (std::size_t ply = 0; ply < record.moves.size(); ++ply) {
    RecordedMove& played = record.moves[ply];
    if (const MoveReview& move = game.moves[ply]; move.mark != Mark::kNone) {
      const std::string best = japanese::to_ki2(position, move.best_line[0], previous);
      played.comment += mark_comment(move, best, is_english ? kEnglish : kJapanese);
      branches.push_back({ply});
      for (const Move better : move.best_line) branches.back().moves.push_back({.move = better});
    }
    position.play(played.move);
    previous = played.move;
    played.comment += score_comment(game, ply + 1, position);
  }
  return to_kif(record, branches);
}

}  // namespace tokin::review
