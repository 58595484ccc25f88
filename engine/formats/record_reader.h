#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/formats/record_stream.h"
#include "io/input_files.h"

namespace tokin {

// Streams the games of files, folders and archives. A broken game, or the unreadable rest of a file, is skipped.
class RecordReader {
 public:
  // After so many broken games in a row the rest of the file is skipped: it is in some other format.
  static constexpr int kMaxBrokenInARow = 1000;

  // Told the file, the place and the cause.
  using Handler = std::function<void(const std::string& message)>;

  // `format` is that of every file. Without it the extensions decide, and other files in folders and archives are
  // ignored. `on_warning` hears of what was corrected or left out in a game that is kept. Throws if an input does not
  // exist.
  explicit RecordReader(const std::vector<std::filesystem::path>& inputs,
                        std::optional<RecordFormat> format = std::nullopt, Handler on_skip = {},
                        Handler on_warning = {});

  // Fills the record, reusing its memory; false at the end. Throws at the end if there was no usable game at all.
  bool next(GameRecord& record);

  std::uint64_t games() const { return games_; }
  std::uint64_t skipped() const { return skipped_; }
  // From 0 to 1.
  double fraction() const { return files_.fraction(); }
  // Of the latest game: its file, and that with its place.
  const std::string& file() const { return files_.name(); }
  std::string place() const;
  // Whether the file is among the inputs.
  bool reads(const std::filesystem::path& path) const { return files_.contains(path); }

 private:
  bool next_or_throw(GameRecord& record);
  void open_stream();
  void skip(std::string_view cause);

  InputFiles files_;
  std::optional<RecordFormat> format_;
  Handler on_skip_;
  Handler on_warning_;
  std::optional<RecordStream> stream_;
  bool stream_is_untouched_ = false;
  int broken_in_a_row_ = 0;
  std::uint64_t games_ = 0;
  std::uint64_t skipped_ = 0;
  std::string first_problem_;
};

}  // namespace tokin
