#include "selfplay/job_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "io/encoding.h"
#include "io/error.h"
#include "io/files.h"
#include "io/output_file.h"

namespace tokin::selfplay {
namespace {

constexpr int kJobVersion = 1;

nlohmann::json json_of_state(const JobFile::State& state) {
  nlohmann::json object = {{"bytes", state.bytes}, {"next_game", state.next_game}, {"input_hash", state.input_hash}};
  Tally::each([&](const char* name, auto member) { object[name] = state.tally.*member; });
  return object;
}

JobFile::State state_of_json(const nlohmann::json& object) {
  JobFile::State state{object.at("bytes"), object.at("next_game"), {}, object.value("input_hash", std::uint64_t{0})};
  Tally::each([&](const char* name, auto member) { state.tally.*member = object.value(name, std::int64_t{0}); });
  return state;
}

JobFile::Conditions conditions_of_note(const nlohmann::json& note) {
  auto conditions = note.at("conditions").get<JobFile::Conditions>();
  // A job that is older than a setting ran as with this value. Each new setting needs a line here.
  conditions.insert({{"--c-variance-power", "100"},
                     {"--c-visit-power", "100"},
                     {"--graph-search", "false"},
                     {"--lcb-deviations", "70"},
                     {"--lcb-least-visits", "100"},
                     {"--mean-weight", "0"},
                     {"--resign-handicaps", "true"},
                     {"--restart-share", "0"},
                     {"--tree-mate-nodes", "0"},
                     {"--tree-mate-visits", "24"},
                     {"--value-correction", "0"},
                     {"--value-sharpness", "0"},
                     {"--variance-scaling", "false"},
                     {"--visits-power", "0"},
                     {JobFile::kCommand, "selfplay"},
                     {"the teacher's set-up", "plain"}});
  return conditions;
}

}  // namespace

JobFile::JobFile(std::filesystem::path path, Conditions conditions, const std::set<std::string>& unspecified)
    : path_(std::move(path)), note_path_(std::filesystem::path(path_) += ".job"), conditions_(std::move(conditions)) {
  lock_ = FileLock::try_take(std::filesystem::path(path_) += ".lock");
  if (!lock_) throw Error("another job is writing {}", path_text(path_));
  // If the file was deleted, the job starts anew, whatever the note says.
  if (std::filesystem::exists(path_) && !std::filesystem::is_empty(path_))
    resume(std::filesystem::file_size(path_), unspecified);
}

void JobFile::resume(std::uint64_t size, const std::set<std::string>& unspecified) {
  if (!std::filesystem::exists(note_path_)) {
    throw Error("{} exists, and without {} it is no job to continue; choose another name", path_text(path_),
                path_text(note_path_));
  }
  State before;
  State after;
  try {
    const nlohmann::json note = nlohmann::json::parse(open_file(note_path_));
    if (note.at("version") != kJobVersion)
      throw Error("its version is {}, not {}", note["version"].dump(), kJobVersion);
    for (const auto& [flag, value] : conditions_of_note(note)) {
      const auto now = conditions_.find(flag);
      if (now == conditions_.end()) continue;
      if (unspecified.contains(flag)) now->second = value;
      if (!is_stored_form_of(value, now->second)) {
        throw Error("the job was started with {} '{}', not '{}'; choose another file name", flag, value, now->second);
      }
    }
    before = state_of_json(note.at("before"));
    after = state_of_json(note.at("after"));
  } catch (const std::exception& error) {
    throw Error("{}: {}", path_text(note_path_), error.what());
  }
  if (size < before.bytes || size > after.bytes) {
    throw Error("{} has {} bytes, but the job left {}: something else has changed it", path_text(path_), size,
                after.bytes);
  }
  state_ = size == after.bytes ? after : before;
  if (size != state_.bytes) std::filesystem::resize_file(path_, state_.bytes);
}

std::string JobFile::pack(std::string games) const {
  const std::string name = path_text(path_);
  if (!is_compressed(name)) return games;
  std::ostringstream packed;
  Compressor compressor(name, packed);
  compressor.write(games);
  compressor.finish();
  return std::move(packed).str();
}

void JobFile::write_note(const State& after) const {
  const nlohmann::json note = {{"version", kJobVersion},
                               {"conditions", conditions_},
                               {"before", json_of_state(state_)},
                               {"after", json_of_state(after)}};
  OutputFile file(note_path_);
  file.write(note.dump(1) + '\n');
  file.commit();
}

void JobFile::append(std::string_view packed, const Tally& tally, std::uint64_t next_game, std::uint64_t input_hash) {
  State after{state_.bytes + packed.size(), std::max(state_.next_game, next_game), state_.tally, input_hash};
  after.tally += tally;
  write_note(after);
  std::ofstream file(path_, std::ios::binary | std::ios::app);
  file.write(packed.data(), std::ssize(packed));
  file.close();
  // Without the flush, a power cut could lose earlier appends too, and the note only knows of the last.
  const std::error_code error = file ? flush_to_disk(path_) : std::error_code(errno, std::generic_category());
  if (!file || error) {
    std::error_code ignored;
    std::filesystem::resize_file(path_, state_.bytes, ignored);
    const Tally& kept = state_.tally;
    throw Error("cannot write {}: {}; its {} {} are whole, and the same command continues the job", path_text(path_),
                error.message(), kept.games > 0 ? kept.games : kept.positions, kept.games > 0 ? "games" : "positions");
  }
  state_ = after;
}

}  // namespace tokin::selfplay
