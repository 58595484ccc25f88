#pragma once

#include <future>
#include <random>
#include <thread>

#include "usi/equipment.h"
#include "usi/turn.h"

namespace tokin::usi {

// Called from the player's threads, one call at a time.
struct Listener {
  std::function<void(const Info&)> on_info;
  std::function<void(const BestMove&)> on_best_move;
  // The answer to "go mate".
  std::function<void(const mate::Solution&)> on_checkmate;
};

// The engine without the text. Each go() ends in exactly one best move, or one checkmate answer, whatever fails. One
// thread calls these functions.
class Player {
 public:
  struct Statistics {
    mcts::Counts counts;
    double seconds = 0;
    bool is_solved = false;
    std::int64_t tree_nodes = 0;
    std::int64_t tree_bytes = 0;
  };

  Player(EvaluatorFactory factory, Listener listener);
  ~Player();

  // Loads the network and the book, so that go() need not. Does nothing while a go is neither stopped nor answered.
  // Throws Error.
  void prepare(const Options& options);
  // The next search starts from an empty tree.
  void new_game();
  void clear_cache();

  // Empty for a position that could not be read: go() then resigns, as any move might be illegal.
  void set_position(std::optional<Game> game) { game_ = std::move(game); }
  // Returns at once, after stopping an earlier go.
  void go(const Go& go, const Options& options);
  void ponder_hit(const ClockTimes& clock);
  void stop();
  // Until the answer is given and the threads have ended.
  void wait();

  // Of the latest search; these need wait().
  const Statistics& statistics() const { return statistics_; }
  mcts::Crew::Tools tools() { return equipment_.tools(); }
  const nn::Evaluator& evaluator() const { return equipment_.evaluator(); }

 private:
  void tell(const std::string& text) const { listener_.on_info({.text = text}); }
  void answer(const BestMove& best);
  void load(const Options& options);
  void open_book(const book::Settings& settings);

  void take_turn(const std::optional<Game>& game, const Options& options);
  void solve_mate(const Game& game, const Options& options);
  bool answer_without_search(const Game& game, const Options& options);
  std::optional<book::Entry> probe_book(const Position& position, const book::Settings& settings);
  void search(const Game& game, const Options& options);
  void follow_search(const mcts::Crew& crew, const Options& options);
  void answer_from_search(const Options& options);
  void free_in_background(mcts::Tree::Garbage garbage);

  Listener listener_;
  Equipment equipment_;
  std::optional<Game> game_ = Game();
  std::optional<book::Book> book_;
  // The file and format of the last try at opening it.
  std::optional<std::pair<std::string, std::string>> book_source_;
  std::mt19937_64 random_{std::random_device()()};
  mcts::Search search_;
  bool may_reuse_tree_ = false;
  int faults_in_a_row_ = 0;
  Statistics statistics_;
  // After search_, whose tree it needs.
  std::future<void> freeing_;
  std::optional<Turn> turn_;
  std::atomic<bool> owes_answer_ = false;
  std::thread thread_;
};

}  // namespace tokin::usi
