#pragma once

#include "match/folder.h"

namespace tokin::match {

// A match's two engines.
constexpr Pair kMatchPair = {0, 1};

// match.json, and the games in games/.
class MatchFolder final : public Folder {
 public:
  // Creates the folder, or opens it to resume. Throws Error if it is in use or has games played under other settings.
  explicit MatchFolder(const Settings& settings);

  std::filesystem::path games_folder(Pair /*pair*/) const override { return settings().folder / "games"; }

 private:
  Json note() const override;
};

}  // namespace tokin::match
