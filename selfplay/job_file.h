#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "io/file_lock.h"
#include "selfplay/tally.h"

namespace tokin::selfplay {

// The hcpe3 file of a self-play job, which only ever grows by whole games, and FILE.job beside it, which says how far
// the job has come. That is written before each append, with the states before and after it, so that a job which was
// killed at any moment can tell which of the two holds.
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
  // A setting that is newer than the job was at its value in `defaults`.
  JobFile(std::filesystem::path path, Conditions conditions, const Conditions& defaults);

  const State& state() const { return state_; }

  // hcpe3 games as append() takes them: one whole compressed stream, if the name asks for that. For any thread.
  std::string pack(std::string games) const;
  // If it throws, the file is as it was.
  void append(std::string_view packed, const Tally& tally, std::uint64_t next_game);

 private:
  void resume(std::uint64_t size, const Conditions& defaults);
  void write_note(const State& after) const;

  std::filesystem::path path_;
  std::filesystem::path note_path_;
  Conditions conditions_;
  std::unique_ptr<FileLock> lock_;
  State state_;
};

}  // namespace tokin::selfplay
