#pragma once

#include <map>
#include <string>
#include <vector>

#include "match/folder.h"

namespace tokin::match {

// The totals of a match's games, as JSON and as text.
class Standings {
 public:
  explicit Standings(const Settings& settings) : settings_(settings), scoreboard_(settings.sprt) {}

  void add(const PlayedGame& game);
  // By side.
  void set_profiles(const std::array<EngineProfile, 2>& profiles) { profiles_ = profiles; }

  const measure::Scoreboard& scoreboard() const { return scoreboard_; }
  bool is_decided() const { return scoreboard_.sprt_state().decision != measure::SprtState::Decision::kNone; }

  // The score so far, on one short line.
  std::string live_score() const;
  // Reasons to distrust the result, as sentences.
  std::vector<std::string> warnings() const;
  std::string text() const;
  Json json() const;

 private:
  const Settings& settings_;
  measure::Scoreboard scoreboard_;
  // By side.
  std::array<EngineProfile, 2> profiles_;
  std::array<Effort, 2> efforts_;
  std::array<std::int64_t, 2> time_due_{};
  std::array<int, 2> threads_{};
  // The games in which more threads ran than there were cores, and the load in the worst of them.
  int overloaded_games_ = 0;
  CpuLoad worst_load_;
  std::map<std::string, measure::Results> endings_;
};

}  // namespace tokin::match
