#include "app/notebook.h"

#include <algorithm>

#include "app/sparring.h"
#include "io/files.h"
#include "io/output_file.h"
#include "io/text.h"

namespace tokin::app {
namespace {

// The objects in the file.
constexpr std::array kChapters = {"preferences", "sides", "names", "solved", "missed"};
constexpr int kNeitherSide = -1;

std::string game_key(const GameRecord& record) {
  return fmt::format("{:016x} {} {}", record.key(), record.names[kBlack], record.names[kWhite]);
}

// Without a rating in brackets, which changes from game to game. Empty for a name that anybody may have.
std::string own_name(std::string_view name) {
  constexpr auto kNobodys = std::to_array<std::string_view>(
      {"先手", "後手", "下手", "上手", "Sente", "Gote", "Black", "White", "sente", "gote", "black", "white", "?"});
  name = trimmed(name.substr(0, std::min(name.find('('), name.find("（"))));
  return std::ranges::count(kNobodys, name) > 0 ? "" : std::string(name);
}

bool is_sound(const nlohmann::json& notes) {
  const auto holds_numbers = [&](const char* chapter) {
    return std::ranges::all_of(notes.at(chapter), [](const auto& value) { return value.is_number_integer(); });
  };
  return std::ranges::all_of(kChapters, [&](auto name) { return notes.contains(name) && notes[name].is_object(); }) &&
         holds_numbers("sides") && holds_numbers("missed");
}

}  // namespace

Notebook::Notebook(std::filesystem::path file, const Notify& notify) : file_(std::move(file)) {
  if (std::filesystem::exists(file_)) {
    notes_ = Notes::parse(open_file(file_), nullptr, /*allow_exceptions=*/false);
    if (is_sound(notes_)) return;
    const auto aside = std::filesystem::path(file_).concat(fmt::format(".damaged-{}", std::time(nullptr)));
    std::filesystem::rename(file_, aside);
    notify({Level::kWarning, fmt::format("{} is damaged, and is now {}", path_text(file_), path_text(aside))});
  }
  notes_ = Notes::object();
  for (const char* chapter : kChapters) notes_[chapter] = Notes::object();
}

void Notebook::save() const {
  OutputFile file(file_);
  file.write(notes_.dump(1, ' ', false, Notes::error_handler_t::replace));
  file.commit();
}

void Notebook::set_preferences(const Json& preferences) {
  notes_["preferences"].update(Notes(preferences));
  save();
}

bool Notebook::has_side(const GameRecord& record) const {
  return notes_.at("sides").contains(game_key(record)) || side_in(record);
}

std::optional<Color> Notebook::side_in(const GameRecord& record) const {
  if (const auto chosen = notes_.at("sides").find(game_key(record)); chosen != notes_.at("sides").end()) {
    if (*chosen == kNeitherSide) return std::nullopt;
    return *chosen == 0 ? kBlack : kWhite;
  }
  if (const std::optional<Opponent> tokin = opponent_in(record)) return tokin->user();
  const auto is_own = [&](Color color) { return notes_.at("names").contains(own_name(record.names[color])); };
  if (is_own(kBlack) == is_own(kWhite)) return std::nullopt;
  return is_own(kBlack) ? kBlack : kWhite;
}

void Notebook::set_side(const GameRecord& record, std::optional<Color> side) {
  notes_["sides"][game_key(record)] = side ? static_cast<int>(*side) : kNeitherSide;
  for (const Color color : {kBlack, kWhite}) {
    const std::string name = own_name(record.names[color]);
    if (color != side) notes_["names"].erase(name);
    if (color == side && !name.empty()) notes_["names"][name] = true;
  }
  save();
}

void Notebook::note_solved(const std::string& puzzle) {
  notes_["solved"][puzzle] = true;
  notes_["missed"].erase(puzzle);
  save();
}

void Notebook::note_miss(const std::string& puzzle) {
  std::int64_t latest = 0;
  for (const Notes& miss : notes_["missed"]) latest = std::max(latest, miss.get<std::int64_t>());
  notes_["missed"][puzzle] = latest + 1;
  save();
}

}  // namespace tokin::app
