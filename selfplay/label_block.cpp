#include "selfplay/label_block.h"

#include "engine/rules/movegen.h"

namespace tokin::selfplay {

void LabelBlock::clear() {
  games_.clear();
  starts_.clear();
  plies_.clear();
  position_count_ = 0;
}

void LabelBlock::add_position(const Position& position, Move move) {
  if (position_count_ == positions_.size()) positions_.emplace_back();
  LabelledPosition& added = positions_[position_count_++];
  added.position = position;
  added.move = move;
  added.score.reset();
  added.candidates.clear();
}

void LabelBlock::add(const GameRecord& record) {
  const std::size_t first = plies_.size();
  record.replay([&](const Position& position, const RecordedMove& move) {
    plies_.push_back({move.move, move.score.value_or(0), move.is_sample});
    if (move.is_sample) add_position(position, move.move);
  });
  if (record.moves.empty() && count_legal_moves(record.start) > 0) {
    plies_.push_back({Move{}, 0, true});
    add_position(record.start, legal_moves(record.start)[0]);
  }
  games_.push_back({plies_.size() - first, record.outcome, record.has_move_numbers});
  if (output_.format == RecordFormat::kHcpe3) starts_.push_back(record.start);
}

void LabelBlock::append_entries(std::string& bytes, std::span<const Ply> plies, const LabelledPosition*& next) {
  scratch_.moves.resize(1);
  for (const Ply& ply : plies) {
    if (!ply.is_sample) continue;
    const LabelledPosition& labelled = *next++;
    if (!labelled.score) continue;
    scratch_.start = labelled.position;
    scratch_.moves[0].move = output_.keeps_moves && ply.played ? ply.played : labelled.move;
    scratch_.moves[0].score = labelled.score;
    append_record(bytes, scratch_, output_.format);
  }
}

void LabelBlock::append_game(std::string& bytes, std::span<const Ply> plies, const LabelledPosition*& next) {
  scratch_.moves.resize(plies.size());
  for (std::size_t index = 0; index < plies.size(); ++index) {
    RecordedMove& move = scratch_.moves[index];
    const LabelledPosition* const labelled = plies[index].is_sample ? next++ : nullptr;
    move.move = labelled == nullptr || plies[index].played ? plies[index].played : labelled->move;
    move.is_sample = labelled != nullptr && labelled->score;
    move.score = plies[index].score;
    if (!move.is_sample) continue;
    move.score = labelled->score;
    move.candidates = labelled->candidates;
    if (move.candidates.empty()) move.candidates.push_back({labelled->move, 1});
  }
  append_record(bytes, scratch_, RecordFormat::kHcpe3);
}

Tally LabelBlock::append_to(std::string& bytes) {
  std::span<const Ply> rest = plies_;
  const LabelledPosition* next = positions_.data();
  for (std::size_t game = 0; game < games_.size(); ++game) {
    const std::span<const Ply> plies = rest.first(games_[game].plies);
    rest = rest.subspan(plies.size());
    scratch_.outcome = games_[game].outcome;
    scratch_.has_move_numbers = games_[game].has_move_numbers;
    if (output_.format == RecordFormat::kHcpe3) {
      scratch_.start = starts_[game];
      append_game(bytes, plies, next);
    } else {
      append_entries(bytes, plies, next);
    }
  }
  const auto has_label = [](const LabelledPosition& position) { return position.score.has_value(); };
  return {.games = std::ssize(games_),
          .positions = std::ranges::count_if(positions(), has_label),
          .moves = std::ssize(positions())};
}

}  // namespace tokin::selfplay
