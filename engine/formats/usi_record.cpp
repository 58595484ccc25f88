#include "engine/formats/usi_record.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "engine/formats/game_builder.h"
#include "engine/formats/sfen.h"

namespace tokin {
namespace {

constexpr std::array<std::string_view, 6> kUsiEndings = {"resign", "win", "timeout", "rep_draw", "draw", "break"};

std::string_view last_word_of(std::string_view line) { return line.substr(line.find_last_of(" \t") + 1); }

std::string_view without_last_word(std::string_view line) {
  return trimmed(line.substr(0, line.size() - last_word_of(line).size()));
}

bool is_usi_ending(std::string_view word) {
  return std::ranges::find(kUsiEndings, boost::to_lower_copy(std::string(word))) != kUsiEndings.end();
}

bool ends_among_moves(std::string_view line) { return contains_any(without_last_word(line), {"moves"}); }

std::optional<Outcome> outcome_of_usi_ending(std::string_view word, const GameBuilder& game) {
  if (word == "resign") return game.mover_loses(Ending::kResignation);
  if (word == "timeout") return game.mover_loses(Ending::kTimeUp);
  if (word == "win")
    return game.has_foul() ? game.mover_loses(Ending::kIllegalMove) : game.mover_wins(Ending::kDeclaration);
  if (word == "rep_draw") return Outcome{Result::kDraw, Ending::kRepetition};
  if (word == "draw") return Outcome{Result::kDraw, Ending::kUnknown};
  return std::nullopt;
}

}  // namespace

std::string_view without_usi_ending(std::string_view line) {
  return is_usi_ending(last_word_of(line)) ? without_last_word(line) : line;
}

GameRecord parse_usi_record(std::string_view line) {
  line = trimmed(line);
  const std::string_view word = last_word_of(line);
  // A word without a digit is an unknown ending: every move has one, even if it was cut short.
  const bool has_ending =
      is_usi_ending(word) || (ends_among_moves(line) && word.find_first_of("0123456789*") == word.npos);
  const std::string ending = has_ending ? boost::to_lower_copy(std::string(word)) : "";
  if (has_ending) line = without_last_word(line);
  // ShogiGUI writes a foul as the illegal move, and then "win".
  const bool may_be_foul = ending == "win" && ends_among_moves(line);

  GameBuilder game;
  game.start(parse_game(may_be_foul ? without_last_word(line) : line));
  if (may_be_foul) game.play(parse_usi_move(last_word_of(line)), last_word_of(line));
  if (is_usi_ending(ending)) {
    game.end(outcome_of_usi_ending(ending, game));
  } else if (has_ending) {
    game.end_in_unknown_way(word);
  }
  // A mate is the ending, even if the loser resigns after it.
  const std::optional<Outcome> ruled = game.game().outcome();
  GameRecord record = game.finish();
  if (ruled) record.outcome = ruled;
  return record;
}

}  // namespace tokin
