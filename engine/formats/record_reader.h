#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/formats/record_stream.h"
#include "io/error.h"
#include "io/input_files.h"

namespace tokin {

// Some of the input could not be read at all, so that nobody knows how many games are missing.
class PartlyUnread : public Error {
 public:
  using Error::Error;
};

// Streams the games of files, folders and archives. A broken game is skipped.
class RecordReader {
 public:
  // A file that starts with so many broken games is in some other format, and is not read further.
  static constexpr std::uint64_t kMaxBrokenEntries = 1000;
  static constexpr std::uint64_t kMaxBrokenTexts = 100'000;

  // Gets a message with the file, the place and the cause.
  using Handler = std::function<void(const std::string& message)>;

  // `format` is that of every file. Without it the extensions decide, and other files in folders and archives are
  // ignored. `on_warning` hears of what was corrected or left out in a game that is kept. Throws if an input does not
  // exist.
  explicit RecordReader(const std::vector<std::filesystem::path>& inputs,
                        std::optional<RecordFormat> format = std::nullopt, Handler on_skip = {},
                        Handler on_warning = {});

  // Fills the record, reusing its memory; false at the end. Throws at the end if there was no usable game at all,
  // and else PartlyUnread if a file or the rest of one was lost.
  bool next(GameRecord& record);
  // For a caller that uses the variations. Otherwise each game that has some gets a warning.
  void keep_variations() { keeps_variations_ = true; }

  std::uint64_t games() const { return games_; }
  std::uint64_t skipped() const { return skipped_; }
  // From 0 to 1.
  double fraction() const { return files_.fraction(); }
  // The latest game's file, under the name by which it was opened.
  const std::string& file() const { return files_.name(); }
  // That file and the game's place in it, as text for a message.
  std::string place() const;
  // Where its variations begin, if it has any.
  std::string place_of_variations(const GameRecord& record) const;
  // Whether the file is among the inputs.
  bool reads(const std::filesystem::path& path) const { return files_.contains(path); }

 private:
  bool next_in_stream(GameRecord& record);
  bool open_next_stream();
  void warn_about(const GameRecord& record) const;
  std::string with_file(std::string_view text) const;
  void skip(std::string_view cause);
  void lose_rest(std::string_view cause);

  InputFiles files_;
  std::optional<RecordFormat> format_;
  Handler on_skip_;
  Handler on_warning_;
  std::optional<RecordStream> stream_;
  bool keeps_variations_ = false;
  // In the present stream.
  bool has_game_ = false;
  std::uint64_t broken_games_ = 0;
  std::uint64_t games_ = 0;
  std::uint64_t skipped_ = 0;
  std::string first_problem_;
  std::uint64_t unread_files_ = 0;
  std::string first_unread_;
};

}  // namespace tokin
