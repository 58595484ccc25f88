#include "book/book.h"

#include "book/apery.h"
#include "book/sorted_table.h"
#include "book/yaneuraou.h"
#include "book/ybb.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"

namespace tokin::book {
namespace {

Position turned(const Position& position) {
  Setup setup = position.setup();
  std::ranges::reverse(setup.board);
  for (Piece& piece : setup.board) {
    if (piece != kNoPiece) piece = make_piece(opponent(color_of(piece)), type_of(piece));
  }
  std::swap(setup.hands[kBlack], setup.hands[kWhite]);
  setup.mover = opponent(setup.mover);
  return Position(setup);
}

Move turned(Move move) {
  if (!move) return move;
  const Square to = relative_square(kWhite, move.to());
  if (move.is_drop()) return Move::drop(move.dropped(), to);
  return Move::board(relative_square(kWhite, move.from()), to, move.promotes());
}

// Without std::discrete_distribution, whose draws differ between standard libraries.
const Entry& draw_by_count(const std::vector<Entry>& entries, std::mt19937_64& random) {
  const auto weight = [](const Entry& entry) { return std::min<std::uint64_t>(entry.count, UINT32_MAX); };
  std::uint64_t total = 0;
  for (const Entry& entry : entries) total += weight(entry);
  if (total == 0) return entries[random() % entries.size()];
  std::uint64_t ticket = random() % total;
  auto entry = entries.begin();
  for (; ticket >= weight(*entry); ++entry) ticket -= weight(*entry);
  return *entry;
}

// Whether the move loses by perpetual check, returns to an earlier board with fewer pieces in hand, or heads for a
// draw. Escaping from a perpetual check does none of these.
bool repeats_in_vain(const Game& game, Move move) {
  History history = game.history();
  history.push(game.position().after(move));
  const Repetition repetition = history.repetition();
  if (repetition.opponent_kept_checking || repetition.mover_gained_pieces) return true;
  return repetition.occurrences > 1 && !repetition.mover_kept_checking;
}

std::unique_ptr<EntrySource> open_source(std::ifstream file, const std::filesystem::path& path, Format format) {
  const bool is_named_ybb = extension_of(path_text(path)) == "ybb";
  const std::streamoff size = file.seekg(0, std::ios::end).tellg();
  if (size <= 0) throw Error("there is no position in it");
  const std::string start = read_bytes_at(file, 0, std::min<std::streamoff>(size, 32));
  const bool is_text = trimmed(start).starts_with("#YANEURAOU-DB");
  if (start.starts_with(kYbbSignature)) return open_ybb(path, size);
  if (format == Format::kApery) {
    if (is_text) throw Error("this is a YaneuraOu book, not Apery's; rename it to .db or state its format");
    return open_apery(path, size);
  }
  return is_named_ybb && !is_text ? open_ybb(path, size) : open_yaneuraou(path, size);
}

}  // namespace

std::optional<Format> format_of_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path_text(path));
  if (extension == "bin") return Format::kApery;
  if (extension == "db" || extension == "ybb") return Format::kYaneuraOu;
  if (extension == "sbk" || extension == "bbk") {
    throw Error("{} is a {} book (.{}), which is not read; convert it to YaneuraOu's .db", path_text(path),
                extension == "sbk" ? "ShogiGUI" : "GNU Shogi", extension);
  }
  return std::nullopt;
}

Format choose_format(const std::filesystem::path& path, std::string_view choice) {
  if (choice == "apery") return Format::kApery;
  if (choice == "yaneuraou") return Format::kYaneuraOu;
  if (const auto format = format_of_file(path)) return *format;
  throw Error("{} ends in neither .db or .ybb (YaneuraOu) nor .bin (Apery); rename it or state its format",
              path_text(path));
}

void keep_legal(const Position& position, std::vector<Entry>& entries) {
  std::erase_if(entries, [&](const Entry& entry) { return !is_legal(position, entry.move); });
  for (Entry& entry : entries) {
    if (entry.reply && !is_legal(position.after(entry.move), entry.reply)) entry.reply = Move{};
  }
}

Book::Book(const std::filesystem::path& path, std::string_view format) : name_(path_text(path)) {
  std::ifstream file = open_file(path);
  const Format kind = choose_format(path, format);
  try {
    source_ = open_source(std::move(file), path, kind);
  } catch (const Error& error) {
    throw Error("{}: {}", name_, error.what());
  }
}

void Book::read_all(const EntryVisitor& visit) try { source_->read_all(visit); } catch (const Error& error) {
  throw Error("{}: {}", name_, error.what());
}

std::vector<Entry> Book::legal_entries(const Position& position) {
  std::vector<Entry> entries = source_->find(position);
  keep_legal(position, entries);
  sort_best_first(entries);
  return entries;
}

std::vector<Entry> Book::probe(const Position& position, bool try_turned_board, const GivesUp& gives_up) try {
  constexpr std::chrono::milliseconds kPollInterval(5);
  if (!source_->wait_until_complete({}) && (!gives_up || source_->find(position).empty())) {
    while (!source_->wait_until_complete(kPollInterval) && !(gives_up && gives_up())) continue;
  }
  std::vector<Entry> entries = legal_entries(position);
  if (!entries.empty() || !try_turned_board) return entries;
  entries = legal_entries(turned(position));
  for (Entry& entry : entries) {
    entry.move = turned(entry.move);
    entry.reply = turned(entry.reply);
  }
  return entries;
} catch (const Error& error) {
  throw Error("{}: {}", name_, error.what());
}

std::optional<Entry> Book::choose(const Game& game, const Settings& settings, std::mt19937_64& random,
                                  const GivesUp& gives_up) {
  if (game.position().move_number() > settings.max_ply) return std::nullopt;
  std::vector<Entry> entries = probe(game.position(), settings.turned_board, gives_up);
  // The margin counts from the best move even if that repeats: searching is better than playing a poor second choice.
  std::int64_t lowest = settings.min_score;
  for (const Entry& entry : entries) {
    if (entry.has_score) lowest = std::max(lowest, std::int64_t{entry.score} - settings.score_margin);
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return (entry.has_score && entry.score < lowest) || repeats_in_vain(game, entry.move);
  });
  if (entries.empty()) return std::nullopt;
  return settings.best_move ? entries.front() : draw_by_count(entries, random);
}

}  // namespace tokin::book
