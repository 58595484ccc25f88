#pragma once

#include <map>
#include <string>
#include <vector>

#include "match/standings.h"
#include "measure/ratings.h"

namespace tokin::match {

// The totals and ratings of a tournament's games, as JSON and as text.
class CrossTable {
 public:
  explicit CrossTable(const Settings& settings)
      : settings_(settings), usage_(settings), entrants_(settings.engines.size()) {}

  void add(const PlayedGame& game);
  void expect_games(int count) { expected_games_ = count; }
  // Fits the ratings. text() and json() need that.
  void finish(const Folder& folder);

  int games() const { return static_cast<int>(games_.size()); }
  // How many there are once the tournament is over.
  int expected_games() const { return expected_games_; }
  // Of the pairs that have played.
  const std::map<Pair, measure::Scoreboard>& matches() const { return matches_; }

  std::string text() const;
  Json json() const;

 private:
  struct Entrant {
    measure::Results results;
    // Its losses on time, by an illegal move or by a crash.
    int forfeits = 0;
    measure::Rating rating;
  };

  std::vector<std::string> warnings() const;
  std::string cell(int engine, int opponent) const;

  const Settings& settings_;
  Usage usage_;
  int expected_games_ = 0;
  std::vector<measure::RatedGame> games_;
  std::map<Pair, measure::Scoreboard> matches_;
  std::map<Pair, std::string> match_folders_;
  // By engine.
  std::vector<Entrant> entrants_;
  std::vector<EngineProfile> profiles_;
  // The engines by group, each from its highest rating down.
  std::vector<int> ranking_;
};

}  // namespace tokin::match
