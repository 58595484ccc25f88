#include "review/judge.h"

#include <algorithm>
#include <cmath>

namespace tokin::review {
namespace {

std::vector<Move> line_of(Move first, const std::vector<Move>& rest) {
  std::vector<Move> line = {first};
  line.insert(line.end(), rest.begin(), rest.end());
  return line;
}

}  // namespace

Judge::Judge(GameReview& game, int playouts) : game_(game), playouts_(playouts), plies_(game.record.moves.size() + 1) {
  game.positions.resize(plies_.size());
  plies_[0].position = game.record.start;
  for (std::size_t ply = 0; ply + 1 < plies_.size(); ++ply)
    plies_[ply + 1].position = plies_[ply].position.after(played(ply));
}

// Null if there is none but those that are refuted.
const Judge::Rival* Judge::best_rival(std::size_t ply) const {
  const Rival* best = nullptr;
  for (const Rival& rival : plies_[ply].rivals) {
    if (!rival.is_refuted() && (best == nullptr || rival.after.value < best->after.value)) best = &rival;
  }
  return best;
}

// Without a rival, the move is measured against what the search had hoped for.
float Judge::suspected_loss(std::size_t ply) const {
  if (best_rival(ply) != nullptr) return game_.moves[ply].loss;
  const Assessment& hope = plies_[ply].choice.is_known ? plies_[ply].choice : game_.positions[ply];
  return loss_of(hope.value, game_.moves[ply].value, game_.first_value(ply));
}

std::vector<std::size_t> Judge::suspects(const Look& look) const {
  const std::optional<std::size_t> decisive = game_.decisive_move();
  std::vector<std::pair<float, std::size_t>> losses;
  for (std::size_t ply = 0; ply < game_.moves.size(); ++ply) {
    if (is_proved(ply) || (plies_[ply].move_factor >= look.factor && best_rival(ply) != nullptr)) continue;
    const float loss = ply == decisive ? 1 : suspected_loss(ply);
    if (loss >= look.least_loss) losses.emplace_back(loss, ply);
  }
  std::ranges::sort(losses, std::greater());
  const auto most = static_cast<std::size_t>(std::ceil(look.share_of_moves * static_cast<double>(game_.moves.size())));
  std::vector<std::size_t> plies;
  for (const auto& [loss, ply] : losses) {
    if (plies.size() < most) plies.push_back(ply);
  }
  return plies;
}

void Judge::ask_for_survey(std::vector<Question>& questions) {
  for (std::size_t ply = 0; ply < plies_.size(); ++ply) {
    questions.push_back({&game_.record, ply, Move{}, &game_.positions[ply], survey_playouts()});
  }
}

bool Judge::seems_decided(std::size_t ply) const {
  if (ply >= game_.record.moves.size()) return true;
  const float before = game_.positions[ply].value;
  const float after = 1 - game_.positions[ply + 1].value;
  return stake_of(std::max(before, after), std::min(before, after), game_.first_value(ply)) < kLeastStake;
}

void Judge::ask_about_positions(std::vector<Question>& questions) {
  for (std::size_t ply = 0; ply < plies_.size(); ++ply) {
    open_positions_.push_back(ply);
    if (seems_decided(ply) && (ply == 0 || seems_decided(ply - 1))) continue;
    plies_[ply].position_factor = 1;
    if (!is_proved(ply)) questions.push_back({&game_.record, ply, Move{}, &game_.positions[ply], playouts_});
  }
}

void Judge::ask_for_rivals(const Look& look, std::vector<Question>& questions) {
  factor_ = look.factor;
  open_moves_ = suspects(look);
  open_positions_.clear();
  // Choosing a move takes fewer playouts than valuing it.
  const int playouts = playouts_ * std::max(1, factor_ / 2);
  for (const std::size_t ply : open_moves_) {
    std::vector<Move> excluded = {played(ply)};
    for (const Rival& rival : plies_[ply].rivals) {
      if (rival.is_refuted()) excluded.push_back(rival.move);
    }
    questions.push_back({&game_.record, ply, Move{}, &plies_[ply].choice, playouts});
    questions.back().excluded = std::move(excluded);
    questions.back().first_value = game_.first_value(ply);
    // The move played deserves as deep a search as its rival.
    if (is_proved(ply + 1) || plies_[ply + 1].position_factor >= factor_) continue;
    questions.push_back({&game_.record, ply + 1, Move{}, &game_.positions[ply + 1], playouts});
    plies_[ply + 1].position_factor = factor_;
    open_positions_.push_back(ply + 1);
  }
}

void Judge::add_rival(std::size_t ply, Move move) {
  if (is_proved(ply)) return;
  std::vector<Rival>& rivals = plies_[ply].rivals;
  const auto known = std::ranges::find(rivals, move, &Rival::move);
  if (known == rivals.end()) {
    rivals.push_back({move, factor_});
  } else if (known->factor < factor_ && !known->is_refuted()) {
    *known = {move, factor_};
  }
  plies_[ply].move_factor = std::max(plies_[ply].move_factor, 1);
}

// Takes the move with which the position's best line leaves the game. A deep search knows more about the next
// positions than their own first searches did.
void Judge::add_rival_from_line(std::size_t ply) {
  for (const Move move : game_.positions[ply].line) {
    if (ply == game_.record.moves.size()) return;
    if (move != played(ply)) return add_rival(ply, move);
    if (factor_ == 1) return;
    ++ply;
  }
}

void Judge::ask_about_rivals(std::vector<Question>& questions) {
  for (const std::size_t ply : open_moves_) {
    Ply& open = plies_[ply];
    std::erase_if(open.rivals, [&](const Rival& rival) { return rival.factor < factor_ && !rival.is_refuted(); });
    if (!open.choice.line.empty()) add_rival(ply, open.choice.line.front());
    open.move_factor = factor_;
  }
  for (const std::size_t ply : open_positions_) add_rival_from_line(ply);

  for (std::size_t ply = 0; ply < game_.record.moves.size(); ++ply) {
    // A move is blamed for allowing a mate only if the best move avoids one, so that is worth more effort.
    const Effort effort = is_mate(ply + 1) ? Effort::kThorough : Effort::kQuick;
    const bool is_only_surveyed = factor_ == 1 && plies_[ply].position_factor == 0 && !plies_[ply].choice.is_known;
    const int playouts = is_only_surveyed ? survey_playouts() : playouts_ * factor_;
    for (Rival& rival : plies_[ply].rivals) {
      if (rival.after.is_known) continue;
      questions.push_back({&game_.record, ply, rival.move, &rival.after, playouts, effort});
    }
    Assessment& after = plies_[ply].after_departure;
    if (is_mate(ply) && game_.positions[ply].line.front() != played(ply) && !after.is_known) {
      questions.push_back({&game_.record, ply + 1, Move{}, &after, 0, Effort::kThorough, true});
    }
  }
}

// Its search would see less of the same position than the game has shown, and so might think it better.
bool Judge::leads_back_into_game(std::size_t ply, const Rival& rival) const {
  Position position = plies_[ply++].position.after(rival.move);
  for (const Move move : rival.after.line) {
    if (++ply >= plies_.size()) break;
    position.play(move);
    if (position.key() == plies_[ply].position.key()) return true;
  }
  return false;
}

bool Judge::keeps_mate(std::size_t ply) const {
  return is_mate(ply) && (game_.positions[ply].line.front() == played(ply) || plies_[ply].after_departure.is_lost);
}

float Judge::played_value(std::size_t ply) const {
  return 1 - (ply + 1 < game_.moves.size() ? game_.moves[ply + 1].best_value : game_.positions[ply + 1].value);
}

// The mover had a mate. The move keeps it only if that is proved, and is the best only if it is as quick.
MoveReview Judge::compared_with_mate(std::size_t ply) const {
  const std::vector<Move>& mate = game_.positions[ply].line;
  if (!keeps_mate(ply)) {
    return {.best_line = mate,
            .best_value = 1,
            .value = played_value(ply),
            .mark = Mark::kMissedMate,
            .allows_mate = is_mate(ply + 1)};
  }
  const std::vector<Move>& defence = game_.positions[ply + 1].line;
  return {defence.size() < mate.size() ? line_of(played(ply), defence) : mate, 1, 1};
}

MoveReview Judge::compared_with_rivals(std::size_t ply) const {
  const bool is_lost = game_.positions[ply].is_lost;
  const float value = is_lost ? 0 : played_value(ply);
  MoveReview move = {line_of(played(ply), game_.best_line_at(ply + 1)), value, value};
  if (const Rival* rival = best_rival(ply); !is_lost && rival != nullptr && 1 - rival->after.value > value) {
    move = {line_of(rival->move, rival->after.line), 1 - rival->after.value, value};
    move.is_confirmed = plies_[ply].move_factor > 1;
    // If the solver cannot tell and the search sees no hope, the best move is probably mated too, only later.
    move.allows_mate = is_mate(ply + 1) && (rival->after.has_no_mate || move.best_value >= kInaccuracyLoss);
  }
  move.best_line.resize(std::min(move.best_line.size(), kLongestLine));
  return move;
}

// Whether the best move matters, and no natural move is about as good, or avoids most of the loss.
bool Judge::is_hard_to_find(std::size_t ply, const MoveReview& move) const {
  const Assessment& position = game_.positions[ply];
  const Move best = move.best_line.front();
  if (is_decided(position, move)) return false;
  // No praise for a move that only ties with the search's choice.
  if (best == played(ply) && best != position.line.front()) return false;
  if (std::ranges::count(position.natural_moves, best) > 0) return false;
  const Assessment& search = best == played(ply) ? position : plies_[ply].choice;
  return loss_of(search.value, search.natural_value, game_.first_value(ply)) >=
         std::max(kNegligibleLoss, move.loss / 3);
}

// The later moves must have been judged.
MoveReview Judge::judged(std::size_t ply) const {
  // With less, the game was lost anyway.
  constexpr float kLeastHope = 0.01F;
  MoveReview move = is_mate(ply) ? compared_with_mate(ply) : compared_with_rivals(ply);
  move.loss = loss_of(move.best_value, move.value, game_.first_value(ply));
  move.stake = stake_of(move.best_value, move.value, game_.first_value(ply));
  if (move.mark == Mark::kNone) {
    const bool ends_hope = move.allows_mate && move.best_value >= kLeastHope;
    move.mark = mark_of_loss(std::max(move.loss, ends_hope ? kInaccuracyLoss : 0));
  }

  const Move best = move.best_line.front();
  move.good_moves = {best};
  if (const Assessment& choice = plies_[ply].choice; !choice.line.empty() && choice.line.front() == best) {
    std::ranges::remove_copy(choice.good_moves, std::back_inserter(move.good_moves), best);
  }
  move.is_best_hard_to_find = is_hard_to_find(ply, move);
  return move;
}

void Judge::judge_moves() {
  game_.moves.resize(game_.record.moves.size());
  for (std::size_t ply = 0; ply < game_.moves.size(); ++ply) {
    for (Rival& rival : plies_[ply].rivals) rival.rejoins_game = leads_back_into_game(ply, rival);
    if (!keeps_mate(ply)) continue;
    // The search after a mating move may not have seen the mate.
    const std::vector<Move>& mate = game_.positions[ply].line;
    Assessment& after = game_.positions[ply + 1];
    after.value = 0;
    after.is_lost = true;
    after.line =
        played(ply) == mate.front() ? std::vector(mate.begin() + 1, mate.end()) : plies_[ply].after_departure.line;
  }
  for (std::size_t ply = game_.moves.size(); ply-- > 0;) game_.moves[ply] = judged(ply);
}

}  // namespace tokin::review
