#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/formats/record_writer.h"

// What tokin.write_games does, without Python.
namespace tokin::python {

// The fields of tokin.RecordedMove from `move` on, and those of tokin.Game up to `event`.
using MoveFields = std::tuple<std::string, std::optional<int>, std::optional<int>,
                              std::vector<std::pair<std::string, std::uint32_t>>, bool, std::string>;
using GameFields = std::tuple<std::string, std::vector<MoveFields>, std::optional<double>, std::string,
                              std::array<std::string, 2>, std::array<std::optional<double>, 2>, std::string>;

class GameWriter {
 public:
  GameWriter(const std::filesystem::path& path, const std::string& format);

  // An Error names the game and the move.
  void write(const GameFields& game);
  void commit() { file_->commit(); }
  // Drops the file unless it is committed. Nothing may be called after this.
  void close() { file_.reset(); }

 private:
  OutputFormat format_;
  std::unique_ptr<OutputFile> file_;
  RecordWriter writer_;
  std::uint64_t games_ = 0;
};

}  // namespace tokin::python
