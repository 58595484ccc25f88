#pragma once

#include <thread>

#include "player/opening_book.h"
#include "player/resources.h"
#include "player/search_run.h"

namespace tokin::player {

// The engine without any protocol. Each go() ends in exactly one answer, whatever fails. One thread calls these
// functions.
class Player {
 public:
  Player(EvaluatorFactory factory, Listener listener);
  ~Player();

  // Loads the network and the book, so that go() need not. Does nothing while a go is neither stopped nor answered.
  // Throws Error.
  void prepare(const Options& options);
  // The next search starts from an empty tree.
  void new_game();
  void clear_cache();

  // Returns at once, after stopping an earlier go.
  void go(Request request, const Options& options);
  // With an empty clock, the request's clock still holds.
  void ponder_hit(const ClockTimes& clock);
  void stop();
  // Returns when the answer is given and the threads have ended.
  void wait();

  // Those of the latest search. Call wait() first.
  const Statistics& statistics() const { return statistics_; }
  const Resources& resources() const { return resources_; }

 private:
  void load();
  // Answers a request whose thread could not start, once it may be answered.
  void give_up_if_unserved();

  // On the request's own thread.
  void serve();
  void solve_mate(const Game& game);
  std::optional<Answer> answer_by_rule(const Position& position) const;
  std::optional<Answer> answer_from_book(const Game& game);
  // Those that Opening_Style allows. Empty for all.
  std::vector<Move> styled_moves(const Game& game) const;
  void search(const Game& game);
  void give_up();
  void give(const Answer& answer);
  void give(const mate::Solution& solution);

  Listener listener_;
  Resources resources_;
  OpeningBook book_{listener_};
  std::mt19937_64 random_{std::random_device()()};
  mcts::Search search_;
  bool may_reuse_tree_ = false;
  Statistics statistics_;

  // These two change only while no request runs.
  Request request_;
  Options options_;
  std::optional<Control> control_;
  std::atomic<bool> owes_answer_ = false;
  std::thread thread_;
};

}  // namespace tokin::player
