#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "io/file_lock.h"
#include "selfplay/tally.h"

namespace tokin::selfplay {

// The file of a job, which only grows by whole games or positions, and its note FILE.job, which has the job's settings
// and counts. The note is written before each append, with the states before and after it. After a kill, the file's
// size tells whether the append was completed.
class JobFile {
 public:
  // The settings that must not change in mid-job, by flag.
  using Conditions = std::map<std::string, std::string>;
  // The condition that tells the kinds of job apart.
  static constexpr const char* kCommand = "the command";

  struct State {
    std::uint64_t bytes = 0;
    // No game in the file has this number or a later one.
    std::uint64_t next_game = 0;
    Tally tally;
    // Of the games before `next_game`, for a job that reads them.
    std::uint64_t input_hash = 0;
  };

  // Starts the job or continues it. Throws Error if the file holds anything else, or another process writes it.
  // A stored job must have the same conditions, except that it keeps its own values for the flags in `unspecified`.
  // So it can go on after a default has changed.
  JobFile(std::filesystem::path path, Conditions conditions, const std::set<std::string>& unspecified);

  const std::filesystem::path& path() const { return path_; }
  const Conditions& conditions() const { return conditions_; }
  const State& state() const { return state_; }

  // Games as append() takes them: one whole compressed stream, if the name asks for that. Thread-safe.
  std::string pack(std::string games) const;
  // If it throws, the file is as it was.
  void append(std::string_view packed, const Tally& tally, std::uint64_t next_game, std::uint64_t input_hash = 0);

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
