#pragma once

#include <map>
#include <string>
#include <vector>

#include "match/usage.h"

namespace tokin::match {

// These are from the first engine's view. A line is short, and has no line break.
Json results_json(const measure::Results& results);
Json score_json(const measure::Scoreboard& scoreboard);
std::string score_line(const measure::Scoreboard& scoreboard);
std::string verdict_line(const PlayedGame& game);

// The totals of a match's games, as JSON and as text.
class Standings {
 public:
  explicit Standings(const Settings& settings) : scoreboard_(settings.sprt), usage_(settings) {}

  void add(const PlayedGame& game);
  // By side.
  void set_profiles(const std::vector<EngineProfile>& profiles) { profiles_ = profiles; }

  const measure::Scoreboard& scoreboard() const { return scoreboard_; }
  int games() const { return scoreboard_.total().games(); }
  bool is_decided() const { return scoreboard_.sprt_state().decision != measure::SprtState::Decision::kNone; }

  // These two need the profiles.
  std::string text() const;
  Json json() const;

 private:
  measure::Scoreboard scoreboard_;
  Usage usage_;
  std::vector<EngineProfile> profiles_;
  std::map<std::string, measure::Results> endings_;
};

}  // namespace tokin::match
