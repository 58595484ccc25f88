#pragma once

#include <algorithm>

#include "review/assessor.h"

namespace tokin::review {

// A look at the moves that seem to lose `least_loss`, with `factor` times the playouts.
struct Look {
  int factor;
  float least_loss;
  // The share of a game's moves that it may take. That bounds the time for a game with many mistakes.
  double share_of_moves;
};

// Judges the moves of one game from the answers to its questions.
//
// A *rival* is a move that was not played, and whose position has had a search of its own: the search before it spends
// nearly all its playouts on one move, and so cannot compare two. The game and the rivals form a tree, which is valued
// by minimax from the last move back. So a fall in value travels back until it meets a rival that avoids it, and the
// move played there gets the blame. A look tests that rival; if it falls too, the blame moves further back.
//
// Each look has two rounds. The first chooses rivals, and the second values them.
class Judge {
 public:
  Judge(GameReview& game, int playouts);

  // Comes before all looks: a quick search of every position.
  void ask_for_survey(std::vector<Question>& questions);
  // The first round of the first look, which takes every position in which the game is not yet decided.
  void ask_about_positions(std::vector<Question>& questions);
  // The first round of any other.
  void ask_for_rivals(const Look& look, std::vector<Question>& questions);
  // The second round.
  void ask_about_rivals(std::vector<Question>& questions);
  // Ends a look.
  void judge_moves();

 private:
  struct Rival {
    Move move;
    int factor;
    Assessment after;
    // Its line leads back into the game, as that of a move order or a declined promotion may.
    bool rejoins_game = false;

    // Such a rival says nothing about the other moves.
    bool is_refuted() const { return after.is_mate || rejoins_game; }
  };
  struct Ply {
    Position position;
    std::vector<Rival> rivals;
    // The latest search for a rival, which left out the move played.
    Assessment choice;
    // Where the move played departs from the solver's mate: whether the opponent is mated all the same.
    Assessment after_departure;
    // Of the deepest look at the move, and of the deepest that searched the position before it. 0 for none.
    int move_factor = 0;
    int position_factor = 0;
  };

  Move played(std::size_t ply) const { return game_.record.moves[ply].move; }
  bool is_mate(std::size_t ply) const { return game_.positions[ply].is_mate; }
  bool is_proved(std::size_t ply) const { return is_mate(ply) || game_.positions[ply].is_lost; }
  int survey_playouts() const { return std::max(1, playouts_ / 6); }
  bool seems_decided(std::size_t ply) const;
  const Rival* best_rival(std::size_t ply) const;
  float suspected_loss(std::size_t ply) const;
  std::vector<std::size_t> suspects(const Look& look) const;

  void add_rival(std::size_t ply, Move move);
  void add_rival_from_line(std::size_t ply);

  bool leads_back_into_game(std::size_t ply, const Rival& rival) const;
  bool keeps_mate(std::size_t ply) const;
  float played_value(std::size_t ply) const;
  MoveReview compared_with_mate(std::size_t ply) const;
  MoveReview compared_with_rivals(std::size_t ply) const;
  bool is_hard_to_find(std::size_t ply, const MoveReview& move) const;
  MoveReview judged(std::size_t ply) const;

  GameReview& game_;
  int playouts_;
  // One for each position.
  std::vector<Ply> plies_;
  // The present look's factor, the moves that it looks at, and the positions that it searches.
  int factor_ = 1;
  std::vector<std::size_t> open_moves_;
  std::vector<std::size_t> open_positions_;
};

}  // namespace tokin::review
