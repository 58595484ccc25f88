#pragma once

#include <string>
#include <vector>

#include "match/folder.h"

namespace tokin::match {

// What the engines of a match or a tournament made of their time and cores, and whether that casts doubt on the result.
class Usage {
 public:
  explicit Usage(const Settings& settings) : settings_(settings), engines_(settings.engines.size()) {}

  void add(const PlayedGame& game);

  // Reasons to distrust the result, as sentences.
  std::vector<std::string> warnings(const std::vector<EngineProfile>& profiles) const;
  // A table with a row for each engine.
  std::string table(const std::vector<std::string>& labels) const;
  Json json(int engine) const;

 private:
  struct Totals {
    Effort effort;
    Pondering pondering;
    std::int64_t time_due = 0;
    int threads = 0;
  };

  const Settings& settings_;
  std::vector<Totals> engines_;
  int games_ = 0;
  // The games in which more threads ran than there were cores, and the load in the worst of them.
  int overloaded_games_ = 0;
  CpuLoad worst_load_;
};

// An engine's role, to begin a sentence with.
std::string subject_of(const EngineSettings& engine);
// A line for each.
std::string warnings_text(const std::vector<std::string>& warnings);
// Of a table's column with these texts under this heading. It errs on the wide side for Japanese.
std::size_t column_width(std::string_view heading, const std::vector<std::string>& texts);

}  // namespace tokin::match
