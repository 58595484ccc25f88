#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "io/file_lock.h"
#include "selfplay/tally.h"

namespace tokin::selfplay {

// The hcpe3 file of a self-play job, which only grows by whole games, and its note FILE.job, which has the job's
// settings and counts. The note is written before each append, with the states before and after it. After a kill, the
// file's size tells whether the append was completed.
class JobFile {
 public:
  // The settings that must not change in mid-job, by flag.
  using Conditions = std::map<std::string, std::string>;

  struct State {
    std::uint64_t bytes = 0;
    // No game in the file has this number or a later one.
    std::uint64_t next_game = 0;
    Tally tally;
  };

  // Starts the job or continues it. Throws Error if the file holds anything else, or another process writes it.
  // A stored job must have the same conditions, except that it keeps its own values for the flags in `unspecified`.
  // So it can go on after a default has changed.
  JobFile(std::filesystem::path path, Conditions conditions, const std::set<std::string>& unspecified);

  const Conditions& conditions() const { return conditions_; }
  const State& state() const { return state_; }

  // hcpe3 games as append() takes them: one whole compressed stream, if the name asks for that. Thread-safe.
  std::string pack(std::string games) const;
  // If it throws, the file is as it was.
  void append(std::string_view packed, const Tally& tally, std::uint64_t next_game);

 private:
  void resume(std::uint64_t size, const std::set<std::string>& unspecified);
  void write_note(const State& after) const;

  std::filesystem::path path_;
  std::filesystem::path note_path_;
  Conditions conditions_;
  std::unique_ptr<FileLock> lock_;
  State state_;
};

}  // namespace tokin::selfplay
