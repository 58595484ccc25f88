#include "match/folder.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "engine/formats/csa/csa.h"
#include "io/encoding.h"
#include "io/files.h"
#include "io/output_file.h"
#include "io/text.h"

namespace tokin::match {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Effort, moves, milliseconds, counted_moves, counted_milliseconds, nodes,
                                   longest_overrun)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CpuLoad, threads, concurrent_games, cores)

namespace {

constexpr const char* kMatchFile = "match.json";
// Marks the comment whose JSON holds the facts for which CSA has no field.
constexpr std::string_view kNotePrefix = "tokin_match:";

std::string read_whole_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << open_file(path).rdbuf();
  return text.str();
}

void write_whole_file(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

Json conditions_with(const Settings& settings, std::string (*as_text)(std::string_view)) {
  Json conditions;
  for (const int side : {0, 1}) {
    const EngineSettings& engine = settings.engines[side];
    const std::string flag = kSideNames[side];
    conditions[flag] = as_text(engine.command);
    Json& options = conditions[flag + "-option"] = Json::array();
    for (const std::string& option : engine.options) options.push_back(as_text(option));
    conditions[flag + "-folder"] = as_text(engine.folder);
    conditions[flag + "-time"] = engine.limit.time;
    conditions[flag + "-byoyomi"] = engine.limit.byoyomi;
    conditions[flag + "-increment"] = engine.limit.increment;
    conditions[flag + "-nodes"] = engine.limit.nodes;
  }
  conditions["opening-plies"] = settings.opening_plies;
  conditions["seed"] = settings.seed;
  conditions["max-moves"] = settings.rules.max_moves;
  conditions["time-margin"] = settings.rules.time_margin;
  conditions["adjudicate-score"] = settings.rules.adjudicate_score;
  conditions["adjudicate-moves"] = settings.rules.adjudicate_moves;
  return conditions;
}

// Earlier releases stored a ? for each byte of an argument that was not UTF-8.
bool is_stored_form_of(const Json& stored, const Json& bytes) {
  if (stored.is_array() && bytes.is_array()) {
    return std::equal(stored.begin(), stored.end(), bytes.begin(), bytes.end(), is_stored_form_of);
  }
  return stored.is_string() && bytes.is_string() &&
         std::ranges::equal(stored.get<std::string>(), bytes.get<std::string>(),
                            [](char kept, char byte) { return kept == byte || (kept == '?' && (byte & 0x80) != 0); });
}

// The first file that differs, by its role. A role that was stored with ? for some bytes is found by its checksum.
std::optional<std::string> changed_file(Checksums stored, const Checksums& present) {
  for (const auto& file : present) {
    const auto same = std::ranges::find_if(stored, [&](const auto& old) {
      return old.second == file.second && (old.first == file.first || old.first.find('?') != std::string::npos);
    });
    if (same == stored.end()) return file.first;
    stored.erase(same);
  }
  return stored.empty() ? std::nullopt : std::optional(stored.begin()->first);
}

// Whether one release of Tokin has taken the place of another.
bool is_upgrade(const EngineProfile& stored, const EngineProfile& present) {
  const bool was_tokin = stored.id.empty() ? stored.options.contains("DNN_Backend") : stored.id.starts_with("Tokin ");
  return was_tokin && present.id.starts_with("Tokin ") && present.id != stored.id && stored.files.contains("program") &&
         present.files.contains("program") && stored.files.at("program") != present.files.at("program");
}

// Without the files that come with Tokin.
Checksums users_files(const EngineProfile& profile) {
  const auto model = profile.options.find("DNN_Model");
  const bool has_shipped_network = model != profile.options.end() && model->second.empty();
  Checksums files = profile.files;
  files.erase("program");
  if (has_shipped_network) files.erase("DNN_Model");
  return files;
}

}  // namespace

Json conditions_of(const Settings& settings) {
  return conditions_with(settings, [](std::string_view bytes) { return to_utf8(bytes); });
}

MatchFolder::MatchFolder(const Settings& settings) : settings_(settings) {
  std::error_code error;
  std::filesystem::create_directories(settings.folder / "games", error);
  if (error) throw Error("cannot write to the folder {}: {}", path_text(settings.folder), error.message());
  lock_ = FileLock::try_take(settings.folder / ".lock");
  if (!lock_) throw Error("another match is running in {}", path_text(settings.folder));

  const bool has_games = !saved_games().empty();
  if (!std::filesystem::exists(settings.folder / kMatchFile) &&
      (has_games || std::filesystem::exists(settings.folder / kReportFile))) {
    throw Error("{} has games or a report but no {}; choose another --out", path_text(settings.folder), kMatchFile);
  }
  if (has_games) resume();
}

void MatchFolder::resume() {
  const std::filesystem::path path = settings_.folder / kMatchFile;
  try {
    const Json stored = Json::parse(read_whole_file(path));
    if (stored.at("version") != kVersion) {
      throw Error("{} has version {}, but this Tokin reads version {}", path_text(path), stored["version"].dump(),
                  kVersion);
    }
    const Json conditions = conditions_of(settings_);
    const Json as_given = conditions_with(settings_, [](std::string_view bytes) { return std::string(bytes); });
    for (const auto& item : stored.at("conditions").items()) {
      const Json wanted = conditions.value(item.key(), Json());
      if (item.value() == wanted || is_stored_form_of(item.value(), as_given.value(item.key(), Json()))) continue;
      throw Error("{} holds a match with --{} {}, not {}; resume it unchanged, or choose another --out",
                  path_text(settings_.folder), item.key(), item.value().dump(), wanted.dump());
    }
    for (const int side : {0, 1}) {
      const Json& engine = stored.at(kSideNames[side]);
      profiles_[side].name = without_control_codes(engine.at("name").get<std::string>());
      engine.at("options").get_to(profiles_[side].options);
      // Some of these are sent to the engine, one to a line.
      for (auto& [name, value] : profiles_[side].options) value = without_control_codes(value);
      profiles_[side].files = engine.value("files", Checksums());
      profiles_[side].id = engine.value("id", "");
      profiles_[side].games_before_upgrade = engine.value("games_before_upgrade", 0);
    }
  } catch (const Json::exception& error) {
    throw Error("{} is damaged: {}", path_text(path), error.what());
  }
}

void MatchFolder::check_same_engines(const std::array<EngineProfile, 2>& profiles) const {
  for (const int side : {0, 1}) {
    if (profiles_[side].name.empty()) continue;
    // The first release stored no checksums.
    if (profiles_[side].files.empty()) {
      spdlog::warn("{} has no checksums, so it is not known whether the {} engine is still the same",
                   path_text(settings_.folder / kMatchFile), kSideNames[side]);
      continue;
    }
    const std::optional<std::string> changed =
        is_upgrade(profiles_[side], profiles[side])
            ? changed_file(users_files(profiles_[side]), users_files(profiles[side]))
            : changed_file(profiles_[side].files, profiles[side].files);
    if (!changed) continue;
    throw Error(Remedy{fmt::format("Put it back to resume, or choose another --out. The games so far are in {}.",
                                   path_text(settings_.folder / kReportFile))},
                "the {} engine's {} has changed since the match in {} began", kSideNames[side], printable(*changed),
                path_text(settings_.folder));
  }
}

void MatchFolder::save_profiles(const std::array<EngineProfile, 2>& profiles) {
  for (const int side : {0, 1}) {
    const int earlier_games = is_upgrade(profiles_[side], profiles[side]) ? static_cast<int>(saved_games().size())
                                                                          : profiles_[side].games_before_upgrade;
    profiles_[side] = profiles[side];
    profiles_[side].games_before_upgrade = earlier_games;
  }
  Json stored = {{"version", kVersion},
                 {"conditions", conditions_of(settings_)},
                 {"openings", to_utf8(path_text(settings_.openings))}};
  for (const int side : {0, 1}) {
    stored[kSideNames[side]] = {{"name", profiles[side].name},
                                {"id", profiles[side].id},
                                {"options", profiles[side].options},
                                {"files", profiles[side].files},
                                {"games_before_upgrade", profiles_[side].games_before_upgrade}};
  }
  write_whole_file(settings_.folder / kMatchFile, stored.dump(2) + '\n');
}

std::filesystem::path MatchFolder::game_path(int index) const {
  return settings_.folder / "games" / fmt::format("{:06}.csa", index + 1);
}

std::vector<int> MatchFolder::saved_games() const {
  std::vector<int> games;
  for (const auto& entry : std::filesystem::directory_iterator(settings_.folder / "games")) {
    const int number = parse_integer<int>(path_text(entry.path().stem())).value_or(0);
    if (number >= 1 && number <= kMaxGames && entry.path() == game_path(number - 1)) games.push_back(number - 1);
  }
  std::ranges::sort(games);
  return games;
}

void MatchFolder::save(const PlayedGame& game) const {
  GameRecord record = game.record;
  record.event = fmt::format("Tokin match, game {}", game.index + 1);
  const nlohmann::json note = {{"opening", game.opening},
                               {"ending", game.ending},
                               {"reason", game.reason},
                               {"efforts", game.efforts},
                               {"load", game.load}};
  record.comments.push_back(std::string(kNotePrefix) + note.dump());
  for (const Color color : {kBlack, kWhite}) {
    const int side = side_playing(color, game.index);
    const char* player = color == kBlack ? "black" : "white";
    record.names[color] = profiles_[side].name;
    record.comments.push_back(fmt::format("{}_limit:{}", player, settings_.engines[side].limit.describe()));
    for (const auto& [name, value] : profiles_[side].options) {
      record.comments.push_back(fmt::format("{}_option:{}={}", player, name, value));
    }
  }
  write_whole_file(game_path(game.index), to_csa(record));
}

PlayedGame MatchFolder::load(int index) const {
  try {
    PlayedGame game{.index = index, .record = parse_csa(read_whole_file(game_path(index)))};
    const auto& comments = game.record.comments;
    const auto line = std::ranges::find_if(comments, [](const auto& text) { return text.starts_with(kNotePrefix); });
    if (line == comments.end() || !game.record.outcome) throw Error("it is not a finished game of a match");
    const auto note = nlohmann::json::parse(line->substr(kNotePrefix.size()));
    game.result = game.record.outcome->result;
    note.at("opening").get_to(game.opening);
    note.at("ending").get_to(game.ending);
    note.at("reason").get_to(game.reason);
    note.at("efforts").get_to(game.efforts);
    game.load = note.value("load", CpuLoad());
    return game;
  } catch (const std::exception& error) {
    throw Error("{}: {}; remove the file to play that game again", path_text(game_path(index)), error.what());
  }
}

void MatchFolder::save_report(std::string_view page) const { write_whole_file(settings_.folder / kReportFile, page); }

}  // namespace tokin::match
