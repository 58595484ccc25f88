#include "book/contents.h"

#include <limits>
#include <utility>

#include "book/apery.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"

namespace tokin::book {
namespace {

void join_entries(std::vector<Entry>& entries, std::span<const Entry> more) {
  entries.reserve(more.size());
  for (const Entry& entry : more) {
    const auto known = std::ranges::find(entries, entry.move, &Entry::move);
    if (known == entries.end()) {
      entries.push_back(entry);
      continue;
    }
    const bool is_better = std::tie(entry.has_score, entry.depth) > std::tie(known->has_score, known->depth);
    const Entry other = is_better ? std::exchange(*known, entry) : entry;
    known->count += std::min(other.count, std::numeric_limits<std::uint64_t>::max() - known->count);
    if (!known->reply) known->reply = other.reply;
  }
}

}  // namespace

std::uint32_t Contents::add(const Position& position, std::vector<Entry> entries) {
  const auto [place, is_new] = indices_.try_emplace(position.key(), size());
  if (is_new) items_.push_back({.key = position.key(), .move_number = std::numeric_limits<int>::max()});
  Item& item = items_[place->second];
  if (position.move_number() < item.move_number) {
    item.sfen = to_sfen(position);
    item.move_number = position.move_number();
  }
  const auto join = [&](std::vector<Entry> more) {
    const std::size_t count = more.size();
    keep_legal(position, more);
    illegal_moves_ += count - more.size();
    join_entries(item.entries, more);
  };
  join(take_apery_entries(position));
  join(std::move(entries));
  return place->second;
}

void Contents::add_book(Book& book, const std::function<void(double)>& on_progress) {
  book.read_all(
      {[this](const Position& position, std::vector<Entry> entries) { add(position, std::move(entries)); },
       [this](std::uint64_t key, const std::vector<Entry>& entries) { join_entries(by_apery_key_[key], entries); },
       on_progress});
}

void Contents::add_line(const Game& line) {
  Position position = line.start();
  for (const Move move : line.moves()) {
    add(position, {{.move = move, .has_score = false}});
    position.play(move);
  }
  add(position, {});
}

void Contents::add_end_of_line(const Game& line) { items_[add(line.position(), {})].ends_line = true; }

std::vector<Entry> Contents::take_apery_entries(const Position& position) {
  if (by_apery_key_.empty()) return {};
  auto taken = by_apery_key_.extract(apery_key(position));
  return taken ? std::move(taken.mapped()) : std::vector<Entry>();
}

void Contents::look_up_apery_key(const Position& position) {
  if (by_apery_key_.contains(apery_key(position))) add(position, {});
}

void Contents::look_up_after_any_move(const Position& position) {
  for (const Move move : legal_moves(position)) look_up_apery_key(position.after(move));
}

void Contents::join_apery_positions() {
  for (std::uint32_t index = 0; index < size() && !by_apery_key_.empty(); ++index) look_up_apery_key(position(index));
}

void Contents::find_apery_positions() {
  join_apery_positions();
  if (by_apery_key_.empty()) return;
  add(Position(), {});
  // Each way costs far more than the one before it, and so waits until that finds nothing.
  std::uint32_t by_book_move = 0;
  std::uint32_t by_any_move = 0;
  std::uint32_t by_any_reply = 0;
  while (!by_apery_key_.empty() && by_any_reply < size()) {
    if (by_book_move == size() && by_any_move < size()) {
      look_up_after_any_move(position(by_any_move++));
      continue;
    }
    const bool tries_replies = by_book_move == size();
    const std::uint32_t index = tries_replies ? by_any_reply++ : by_book_move++;
    const Position known = position(index);
    for (const Entry& entry : items_[index].entries) {
      const Position next = known.after(entry.move);
      if (tries_replies && !indices_.contains(next.key())) look_up_after_any_move(next);
      if (!tries_replies) look_up_apery_key(next);
    }
  }
}

Position Contents::position(std::uint32_t index) const { return parse_sfen(items_[index].sfen); }

std::optional<std::uint32_t> Contents::find(std::uint64_t key) const {
  const auto found = indices_.find(key);
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

BookSize Contents::write(OutputFile& file, Format format) const {
  std::vector<PositionToWrite> positions;
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (!items_[index].entries.empty()) positions.push_back({index, items_[index].sfen});
  }
  if (format == Format::kApery) {
    for (const auto& [key, entries] : by_apery_key_) positions.push_back({key, {}});
  }
  return write_book(file, format, positions, [this](const PositionToWrite& written) {
    return written.sfen.empty() ? by_apery_key_.at(written.key) : items_[written.key].entries;
  });
}

}  // namespace tokin::book
