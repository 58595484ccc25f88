#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/formats/record.h"

namespace tokin::app {

struct StoredGame {
  // The file's name.
  std::string id;
  GameRecord record;
  // "2027-01-31 18:05:00": when it was played, or else when its file was written.
  std::string date;
};

// The user's games: the KIF files of one folder, whoever put them there. An id is only ever looked up among those, and
// links are passed over, so no request reaches a file elsewhere. One thread at a time may use it.
class GameStore {
 public:
  explicit GameStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }

  // The newest first. They are valid until the next call of any function.
  std::vector<const StoredGame*> games();
  // For each file that the last games() could not read, its name and the cause.
  std::vector<std::string> problems() const;
  // As its file is now. Throws Error if there is no such game.
  StoredGame game(const std::string& id);

  // These return the game as it reads back, once it is on the disk.
  StoredGame add(const GameRecord& record);
  StoredGame replace(const std::string& id, const GameRecord& record);
  // Moves its file to the subfolder `removed`.
  void remove(const std::string& id);

 private:
  struct File {
    std::filesystem::path path;
    std::filesystem::file_time_type written;
    std::uintmax_t bytes = 0;
    StoredGame game;
    std::string problem;
  };

  void scan();
  static void refresh(File& file);
  File& file_of(const std::string& id);
  StoredGame read_back(const std::filesystem::path& path);

  std::filesystem::path folder_;
  std::map<std::string, File> files_;
};

}  // namespace tokin::app
