#include "app/game_store.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>

#include "engine/formats/kif/kif.h"
#include "engine/formats/kif/kif_lines.h"
#include "engine/formats/kif/kif_writer.h"
#include "engine/formats/record_stream.h"
#include "io/encoding.h"
#include "io/error.h"
#include "io/output_file.h"
#include "io/text.h"

namespace tokin::app {
namespace {

namespace fs = std::filesystem;

std::string id_of(const fs::path& path) { return to_utf8(path_text(path.filename())); }

// Reads "2024/05/06(月) 7:08" and "2024年5月6日" alike. Empty unless it starts with a year, a month and a day.
std::string date_in(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isdigit(letter) == 0; }, ' ');
  std::vector<int> parts;
  for (const std::string_view word : split_words(text)) parts.push_back(parse_integer<int>(word).value_or(0));
  if (parts.size() < 3 || parts[0] < 1000 || parts[0] > 9999 || parts[1] > 12 || parts[2] > 31) return "";
  parts.resize(6);
  return fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02}", parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
}

std::string date_of(const GameRecord& record, fs::file_time_type written) {
  for (const auto& [key, value] : record.headers) {
    if (key != "開始日時" && key != "対局日") continue;
    if (std::string date = date_in(value); !date.empty()) return date;
  }
  const auto time = std::chrono::time_point_cast<std::chrono::seconds>(std::chrono::file_clock::to_sys(written));
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(std::chrono::system_clock::to_time_t(time)));
}

GameRecord read_kif_file(const fs::path& path, std::uintmax_t size) {
  if (size > RecordStream::kMaxGameBytes) throw Error("it is longer than {} bytes", RecordStream::kMaxGameBytes);
  std::ifstream file = open_file(path);
  RecordStream games(ByteStream(file), RecordFormat::kKif);
  GameRecord record;
  if (!games.next(record)) throw Error("there is no game in it");
  if (GameRecord second; games.next(second)) throw Error("it holds several games; drop it on the page to add each");
  return record;
}

// What follows a # on a line of its own, or after a move or an ending. A record has no place for that.
std::string remarks_in(const fs::path& path) {
  std::ifstream file = open_file(path);
  const std::string whole = to_utf8(std::string(std::istreambuf_iterator<char>(file), {}));
  std::string remarks;
  for (std::string_view text = whole; !text.empty();) {
    const std::string_view line = consume_line(text);
    const std::size_t sign = line.find('#');
    if (sign == std::string_view::npos) continue;
    const std::string plain = with_ascii_spaces_and_colons(std::string(line));
    const KifLine::Kind kind = classify_kif_line(trimmed(plain)).kind;
    if (kind == KifLine::kIgnored || kind >= KifLine::kHeading) remarks += fmt::format("{}\n", line.substr(sign));
  }
  return remarks;
}

// Only what reads back as the same game is written.
std::string kif_bytes(const GameRecord& record, const std::string& remarks = {}) {
  std::string bytes = in_kif_encoding(remarks + to_kif(record));
  if (parse_kif(bytes).key() != record.key()) throw Error("the game cannot be written as KIF");
  return bytes;
}

// "a.kif", "a_002.kif" and so on, which sort in that order.
fs::path numbered(const fs::path& path, int number) {
  if (number == 1) return path;
  return (path.parent_path() / path.stem()).concat(fmt::format("_{:03}", number)).concat(path.extension().native());
}

}  // namespace

void GameStore::refresh(File& file) {
  try {
    if (!fs::is_regular_file(fs::symlink_status(file.path))) throw Error("it is no longer in the folder");
    const fs::file_time_type written = fs::last_write_time(file.path);
    const std::uintmax_t bytes = fs::file_size(file.path);
    if (written == file.written && bytes == file.bytes && file.problem.empty() && bytes > 0) return;
    GameRecord record = read_kif_file(file.path, bytes);
    std::string date = date_of(record, written);
    file = {file.path, written, bytes, {id_of(file.path), std::move(record), std::move(date)}};
  } catch (const std::exception& error) {
    file.problem = fmt::format("{}: {}", id_of(file.path), error.what());
  }
}

void GameStore::scan() {
  std::map<std::string, File> earlier = std::exchange(files_, {});
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string id = id_of(entry.path());
    const std::string extension = extension_of(id);
    if (id.starts_with('.') || (extension != "kif" && extension != "kifu")) continue;
    if (std::error_code gone; !fs::is_regular_file(entry.symlink_status(gone))) continue;
    File& file = files_[id] = std::move(earlier[id]);
    file.path = entry.path();
    refresh(file);
  }
}

std::vector<const StoredGame*> GameStore::games() {
  scan();
  std::vector<const StoredGame*> all;
  for (const auto& [id, file] : files_) {
    if (file.problem.empty()) all.push_back(&file.game);
  }
  std::ranges::sort(all, std::greater(), [](const StoredGame* game) { return std::tie(game->date, game->id); });
  return all;
}

std::vector<std::string> GameStore::problems() const {
  std::vector<std::string> all;
  for (const auto& [id, file] : files_) {
    if (!file.problem.empty()) all.push_back(file.problem);
  }
  return all;
}

GameStore::File& GameStore::file_of(const std::string& id) {
  if (!files_.contains(id)) scan();
  const auto found = files_.find(id);
  if (found == files_.end()) throw Error("there is no game {} in the folder", in_quotes(id));
  refresh(found->second);
  if (!found->second.problem.empty()) throw Error("{}", found->second.problem);
  return found->second;
}

StoredGame GameStore::game(const std::string& id) { return file_of(id).game; }

StoredGame GameStore::read_back(const fs::path& path) {
  const std::string id = id_of(path);
  files_[id] = {path};
  return game(id);
}

StoredGame GameStore::add(const GameRecord& record) {
  const std::string bytes = kif_bytes(record);
  const fs::path first = folder_ / fmt::format("{:%Y-%m-%d_%H%M%S}.kif", fmt::localtime(std::time(nullptr)));
  for (int number = 1;; ++number) {
    const fs::path path = numbered(first, number);
    if (fs::exists(fs::symlink_status(path))) continue;
    OutputFile file(path);
    file.write(bytes);
    if (file.commit_if_new()) return read_back(path);
  }
}

StoredGame GameStore::replace(const std::string& id, const GameRecord& record) {
  const File& stored = file_of(id);
  if (!stored.game.record.warnings.empty()) {
    throw Error("{} is left as it is, since a part would be lost: {}", id, stored.game.record.warnings.front());
  }
  const fs::path path = stored.path;
  const std::string remarks = remarks_in(path);
  OutputFile file(path);
  file.write(extension_of(id) == "kifu" ? remarks + to_kif(record) : kif_bytes(record, remarks));
  file.commit();
  return read_back(path);
}

void GameStore::remove(const std::string& id) {
  const fs::path path = file_of(id).path;
  const fs::path first = made_folder(folder_ / "removed") / path.filename();
  int number = 1;
  while (fs::exists(fs::symlink_status(numbered(first, number)))) ++number;
  fs::rename(path, numbered(first, number));
  files_.erase(id);
}

}  // namespace tokin::app
