#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tokin::csa {

// A game's file, named after the game's id. It never replaces another: a resumed game has the same id as before, and
// two clients that play each other may share a folder.
class GameFile {
 public:
  GameFile(std::filesystem::path folder, std::string game_id);

  // The first call chooses the name, and later ones replace the file. Throws Error.
  void save(std::string_view text);
  std::filesystem::path path() const;

 private:
  std::filesystem::path folder_;
  std::string stem_;
  int copy_ = 1;
  bool is_claimed_ = false;
};

}  // namespace tokin::csa
