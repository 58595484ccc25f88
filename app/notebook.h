#pragma once

#include <filesystem>
#include <optional>

#include "app/json.h"
#include "engine/formats/record.h"
#include "io/message.h"

namespace tokin::app {

// What the games' files do not say: the user's preferences, sides and solved puzzles. Each change is on the disk when
// its function returns. One thread at a time may use it.
class Notebook {
 public:
  // A damaged file is set aside, and `notify` hears of it.
  Notebook(std::filesystem::path file, const Notify& notify);

  // The page gives them their meaning.
  Json preferences() const { return notes_.at("preferences"); }
  void set_preferences(const Json& preferences);

  // The side that the user chose in this game, else the one against Tokin, else one whose name the user has chosen
  // before.
  std::optional<Color> side_in(const GameRecord& record) const;
  // Whether the user has said so, if only that it was neither.
  bool has_side(const GameRecord& record) const;
  void set_side(const GameRecord& record, std::optional<Color> side);

  bool is_solved(const std::string& puzzle) const { return notes_.at("solved").contains(puzzle); }
  // Larger for a later one, and 0 if the puzzle was never missed.
  std::int64_t last_miss(const std::string& puzzle) const { return notes_.at("missed").value(puzzle, std::int64_t{0}); }
  void note_solved(const std::string& puzzle);
  void note_miss(const std::string& puzzle);

 private:
  // Unlike Json, it finds a key without looking at all.
  using Notes = nlohmann::json;

  void save() const;

  std::filesystem::path file_;
  Notes notes_;
};

}  // namespace tokin::app
