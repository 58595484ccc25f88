#include "cli/record_input.h"

#include <spdlog/spdlog.h>

#include "io/error.h"
#include "io/file_lock.h"

namespace tokin::cli {
namespace {

// A match locks its folder, and keeps its games one level below.
bool is_in_locked_folder(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::canonical(file, error).parent_path();
  return !error && (FileLock::is_held(folder / ".lock") || FileLock::is_held(folder.parent_path() / ".lock"));
}

}  // namespace

RecordInput::RecordInput(CommandLine& line) : line_(line) {
  line.add_inputs(inputs_);
  line.add("format", format_, kRecordFormatChoices, "The format of every input file; auto goes by the extensions.");
  line.add_settings(settings_);
  line.add("floodgate", floodgate_,
           "The filters of dlshogi's floodgate test set: rated 3500, 50 moves, ended by resignation or declaration, "
           "scored by both sides. The other filter flags override its parts.");
}

FilterSettings RecordInput::filter_settings() const {
  if (!floodgate_) return settings_;
  FilterSettings settings = FilterSettings::floodgate();
  if (line_.given("min-rating")) settings.min_rating = settings_.min_rating;
  if (line_.given("min-moves")) settings.min_moves = settings_.min_moves;
  if (line_.given("endings")) settings.endings = settings_.endings;
  if (line_.given("scored-only")) settings.scored_only = settings_.scored_only;
  settings.max_moves = settings_.max_moves;
  settings.unique = settings_.unique;
  return settings;
}

void RecordInput::make_reader() {
  filter_ = std::make_unique<RecordFilter>(filter_settings());
  reader_ = std::make_unique<RecordReader>(
      std::vector<std::filesystem::path>(inputs_.begin(), inputs_.end()), record_format_named(format_),
      [this](const std::string& message) { warn(skipped_, "skipped ", message); },
      [this](const std::string& message) { warn(warnings_, "", message); });
}

void RecordInput::open(const std::string& label, const std::filesystem::path& output) {
  make_reader();
  check_output(output);
  progress_ = std::make_unique<ProgressBar>(label);
}

void RecordInput::check_output(const std::filesystem::path& output) const {
  if (reader_->reads(output)) throw Error("the output {} is also an input", path_text(output));
  if (is_in_locked_folder(output)) throw Error("cannot write {}: a running job has its folder", path_text(output));
}

void RecordInput::require_outside_folders(const std::filesystem::path& output) const {
  for (auto folder = weakly_canonical(absolute(output)); folder.has_relative_path(); folder = folder.parent_path()) {
    for (const std::string& input : inputs_) {
      if (std::error_code missing; std::filesystem::equivalent(input, folder, missing))
        throw Error("the output {} lies in the input {}; choose another folder", path_text(output), input);
    }
  }
}

void RecordInput::rewind() {
  make_reader();
  is_rewound_ = true;
}

bool RecordInput::can_rewind() const {
  return std::ranges::none_of(inputs_, [](const std::string& input) { return std::filesystem::is_other(input); });
}

ProgressBar& RecordInput::take_progress() {
  shows_progress_ = false;
  return *progress_;
}

bool RecordInput::read(GameRecord& record) try { return reader_->next(record); } catch (const PartlyUnread& error) {
  if (!keeps_partial_input_) throw;
  unread_ = error;
  return false;
}

bool RecordInput::next(GameRecord& record) try {
  while (read(record)) {
    if (shows_progress_) progress_->update(reader_->fraction(), "{} games", reader_->games());
    if (filter_->apply(record)) return true;
    if (!is_rewound_) ++filtered_;
  }
  progress_->clear();
  if (filtered_ == reader_->games()) throw Error("none of the {} games passed the filters", filtered_);
  return false;
} catch (const Error&) {
  progress_->clear();
  throw;
}

void RecordInput::skip(std::string_view cause) {
  warn(skipped_, "skipped ", fmt::format("{}: {}", reader_->place(), cause));
}

// Skips and other warnings are counted apart, so that many of one kind do not hide the other.
void RecordInput::warn(std::uint64_t& count, std::string_view prefix, std::string_view message) {
  constexpr std::uint64_t kMaxWarnings = 100;
  if (is_rewound_) return;
  progress_->clear();
  if (count == kMaxWarnings && !line_.given("verbose")) {
    spdlog::warn("more are {}; --verbose names them all", prefix.empty() ? "read with a warning" : "skipped");
  }
  spdlog::log(count++ < kMaxWarnings ? spdlog::level::warn : spdlog::level::debug, "{}{}", prefix, message);
}

}  // namespace tokin::cli
