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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pondering, guesses, hits, milliseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CpuLoad, threads, concurrent_games, cores)

namespace {

constexpr int kFolderVersion = 1;
// Marks the comment whose JSON holds the facts for which CSA has no field.
constexpr std::string_view kFactsPrefix = "tokin_match:";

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

std::string game_file_name(int index) { return fmt::format("{:06}.csa", index + 1); }

bool is_same_condition(const Json& stored, const Json& wanted) {
  if (stored.is_array() && wanted.is_array()) {
    return std::equal(stored.begin(), stored.end(), wanted.begin(), wanted.end(), is_same_condition);
  }
  if (!stored.is_string() || !wanted.is_string()) return stored == wanted;
  return is_stored_form_of(stored.get<std::string>(), wanted.get<std::string>());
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

Json common_conditions(const Settings& settings) {
  return {{"opening-plies", settings.opening_plies},
          {"seed", settings.seed},
          {"max-moves", settings.rules.max_moves},
          {"time-margin", settings.rules.time_margin},
          {"adjudicate-score", settings.rules.adjudicate_score},
          {"adjudicate-moves", settings.rules.adjudicate_moves},
          {"ponder", settings.ponder}};
}

Json engine_conditions(const EngineSettings& engine) {
  Json options = Json::array();
  for (const std::string& option : engine.options) options.push_back(to_utf8(option));
  return {{"command", to_utf8(engine.command)}, {"option", std::move(options)},
          {"folder", to_utf8(engine.folder)},   {"time", engine.limit.time},
          {"byoyomi", engine.limit.byoyomi},    {"increment", engine.limit.increment},
          {"nodes", engine.limit.nodes}};
}

std::vector<int> games_in(const std::filesystem::path& folder) {
  std::vector<int> games;
  if (!std::filesystem::is_directory(folder)) return games;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const int number = parse_integer<int>(path_text(entry.path().stem())).value_or(0);
    if (number >= 1 && number <= kMaxGames && entry.path().filename() == game_file_name(number - 1)) {
      games.push_back(number - 1);
    }
  }
  std::ranges::sort(games);
  return games;
}

Folder::Folder(const Settings& settings, std::string kind)
    : settings_(settings),
      kind_(std::move(kind)),
      profiles_(settings.engines.size()),
      earlier_games_(settings.engines.size()) {
  std::error_code error;
  std::filesystem::create_directories(settings.folder / "games", error);
  if (error) throw Error("cannot write to the folder {}: {}", path_text(settings.folder), error.message());
  for (const std::string other : {"match", "tournament"}) {
    if (other == kind_ || !std::filesystem::exists(settings.folder / (other + ".json"))) continue;
    throw Error("{} holds a {}, not a {}; choose another --out", path_text(settings.folder), other, kind_);
  }
  lock_ = FileLock::try_take(settings.folder / ".lock");
  if (!lock_) throw Error("another {} is running in {}", kind_, path_text(settings.folder));
}

void Folder::resume(bool has_games, const std::function<void(const Json& note)>& read) const {
  const std::filesystem::path path = note_path();
  if (!std::filesystem::exists(path) && (has_games || std::filesystem::exists(settings_.folder / kReportFile))) {
    throw Error("{} has games or a report but no {}.json; choose another --out", path_text(settings_.folder), kind_);
  }
  if (!has_games) return;
  try {
    const Json stored = Json::parse(read_whole_file(path));
    if (stored.at("version") != kFolderVersion) {
      throw Error("{} has version {}, but this Tokin reads version {}", path_text(path), stored["version"].dump(),
                  kFolderVersion);
    }
    read(stored);
  } catch (const Json::exception& error) {
    throw Error("{} is damaged: {}", path_text(path), error.what());
  }
}

void Folder::check_conditions(Json stored, const Json& wanted,
                              const std::function<std::string(const std::string&)>& flag_of) const {
  // Earlier releases never pondered.
  if (wanted.contains("ponder")) stored.emplace("ponder", false);
  for (const auto& item : stored.items()) {
    const Json value = wanted.value(item.key(), Json());
    if (is_same_condition(item.value(), value)) continue;
    throw Error("{} holds a {} with {} {}, not {}; resume it unchanged, or choose another --out",
                path_text(settings_.folder), kind_, printable(flag_of(item.key())), item.value().dump(), value.dump());
  }
}

void Folder::restore_profile(int engine, const Json& stored, int games) {
  EngineProfile& profile = profiles_[engine];
  profile.name = without_control_codes(stored.at("name").get<std::string>());
  stored.at("options").get_to(profile.options);
  // Some of these are sent to the engine, one to a line.
  for (auto& [name, value] : profile.options) value = without_control_codes(value);
  profile.files = stored.value("files", Checksums());
  profile.id = stored.value("id", "");
  profile.games_before_upgrade = stored.value("games_before_upgrade", 0);
  earlier_games_[engine] = games;
}

Json Folder::profile_json(int engine) const {
  const EngineProfile& profile = profiles_[engine];
  return {{"name", profile.name},
          {"id", profile.id},
          {"options", profile.options},
          {"files", profile.files},
          {"games_before_upgrade", profile.games_before_upgrade}};
}

void Folder::check_same_engine(int engine, const EngineProfile& profile) const {
  const EngineProfile& stored = profiles_[engine];
  const std::string& role = settings_.engines[engine].role;
  if (stored.name.empty()) return;
  // The first release stored no checksums.
  if (stored.files.empty()) {
    return spdlog::warn("{} has no checksums, so it is not known whether {} is still the same", path_text(note_path()),
                        role);
  }
  const std::optional<std::string> changed = is_upgrade(stored, profile)
                                                 ? changed_file(users_files(stored), users_files(profile))
                                                 : changed_file(stored.files, profile.files);
  if (!changed) return;
  throw Error(Remedy{fmt::format("Put it back to resume, or choose another --out. The games so far are in {}.",
                                 path_text(settings_.folder / kReportFile))},
              "{}'s {} has changed since the {} in {} began", role, printable(*changed), kind_,
              path_text(settings_.folder));
}

void Folder::save_profiles(const std::map<int, EngineProfile>& profiles) {
  for (const auto& [engine, profile] : profiles) {
    EngineProfile& stored = profiles_[engine];
    const int games_before_upgrade = is_upgrade(stored, profile) ? earlier_games_[engine] : stored.games_before_upgrade;
    stored = profile;
    stored.games_before_upgrade = games_before_upgrade;
  }
  Json stored = {{"version", kFolderVersion}, {"openings", to_utf8(path_text(settings_.openings))}};
  stored.update(note());
  write_whole_file(note_path(), stored.dump(2) + '\n');
}

std::filesystem::path Folder::game_path(Pair pair, int index) const {
  return games_folder(pair) / game_file_name(index);
}

std::vector<int> Folder::saved_games(Pair pair) const { return games_in(games_folder(pair)); }

void Folder::save(const PlayedGame& game) const {
  GameRecord record = game.record;
  record.event = fmt::format("Tokin {}, game {}", kind_, game.index + 1);
  nlohmann::json facts = {{"opening", game.opening},
                          {"ending", game.ending},
                          {"reason", game.reason},
                          {"efforts", game.efforts},
                          {"load", game.load}};
  if (settings_.ponder) facts["pondering"] = game.pondering;
  record.comments.push_back(std::string(kFactsPrefix) + facts.dump());
  for (const Color color : {kBlack, kWhite}) {
    const int engine = game.engine_playing(color);
    const char* player = color == kBlack ? "black" : "white";
    record.names[color] = profiles_[engine].name;
    record.comments.push_back(fmt::format("{}_limit:{}", player, settings_.engines[engine].limit.describe()));
    for (const auto& [name, value] : profiles_[engine].options) {
      record.comments.push_back(fmt::format("{}_option:{}={}", player, name, value));
    }
  }
  made_folder(games_folder(game.pair));
  write_whole_file(game_path(game.pair, game.index), to_csa(record));
}

PlayedGame Folder::load(Pair pair, int index) const {
  try {
    PlayedGame game{.pair = pair, .index = index, .record = parse_csa(read_whole_file(game_path(pair, index)))};
    const auto& comments = game.record.comments;
    const auto line = std::ranges::find_if(comments, [](const auto& text) { return text.starts_with(kFactsPrefix); });
    if (line == comments.end() || !game.record.outcome) throw Error("it is not a finished game of a match");
    const auto facts = nlohmann::json::parse(line->substr(kFactsPrefix.size()));
    game.result = game.record.outcome->result;
    facts.at("opening").get_to(game.opening);
    facts.at("ending").get_to(game.ending);
    facts.at("reason").get_to(game.reason);
    facts.at("efforts").get_to(game.efforts);
    game.load = facts.value("load", CpuLoad());
    game.pondering = facts.value("pondering", game.pondering);
    return game;
  } catch (const std::exception& error) {
    throw Error("{}: {}; remove the file to play that game again", path_text(game_path(pair, index)), error.what());
  }
}

void Folder::save_report(std::string_view page) const { write_whole_file(settings_.folder / kReportFile, page); }

}  // namespace tokin::match
