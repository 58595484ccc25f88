#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/progress.h"
#include "engine/formats/record_filter.h"
#include "engine/formats/record_reader.h"

namespace tokin::cli {

// The reading half of a subcommand that takes records: inputs, --format, filters, warnings and the progress bar.
class RecordInput {
 public:
  // Adds the flags.
  explicit RecordInput(CommandLine& line);

  // Call once the line is parsed. Throws if `output` is one of the inputs, or a file of a running match.
  void open(const std::string& label, const std::filesystem::path& output = {});
  // The same check, for another output.
  void check_output(const std::filesystem::path& output) const;
  // For a job that reads its inputs again when it resumes, and would then meet its own output or another shard's.
  void require_outside_folders(const std::filesystem::path& output) const;
  // The next game that passes the filters; false at the end. Throws if there was none, or PartlyUnread.
  bool next(GameRecord& record);
  // After open(), for a command that does not want the warning that variations are left out.
  void keep_variations() { reader_->keep_variations(); }
  // For a command that writes what could be read: next() then ends without PartlyUnread, and unread() has it.
  void keep_partial_input() { keeps_partial_input_ = true; }
  const std::optional<PartlyUnread>& unread() const { return unread_; }
  // Starts again after the end, without warning of anything or counting it again.
  void rewind();
  // False if an input is a pipe.
  bool can_rewind() const;
  // After open(), for a command that updates the bar itself from now on.
  ProgressBar& take_progress();
  // Erases the progress bar, for a reader that stops before the end.
  void close() { progress_->clear(); }
  // Warns about the latest game, and counts it as skipped.
  void skip(std::string_view cause);

  const RecordReader& reader() const { return *reader_; }
  // The games that were broken, and those that the filters left out.
  std::uint64_t skipped() const { return skipped_; }
  std::uint64_t filtered() const { return filtered_; }
  // The warnings about games that were kept.
  std::uint64_t warnings() const { return warnings_; }
  double seconds() const { return progress_ ? progress_->seconds() : 0; }

 private:
  FilterSettings filter_settings() const;
  void make_reader();
  bool read(GameRecord& record);
  void warn(std::uint64_t& count, std::string_view prefix, std::string_view message);

  const CommandLine& line_;
  std::vector<std::string> inputs_;
  std::string format_ = "auto";
  FilterSettings settings_;
  bool floodgate_ = false;
  std::unique_ptr<RecordFilter> filter_;
  std::unique_ptr<RecordReader> reader_;
  std::unique_ptr<ProgressBar> progress_;
  bool shows_progress_ = true;
  bool is_rewound_ = false;
  bool keeps_partial_input_ = false;
  std::optional<PartlyUnread> unread_;
  std::uint64_t skipped_ = 0;
  std::uint64_t warnings_ = 0;
  std::uint64_t filtered_ = 0;
};

}  // namespace tokin::cli
