#include "book/writer.h"

#include "book/apery.h"
#include "book/yaneuraou.h"
#include "engine/formats/sfen.h"

namespace tokin::book {
namespace {

// Gives each move without a score the best of the others', so that a margin on scores removes neither it nor, on its
// account, another. Returns how many there are, unless all scores are 0 and so read back as none.
std::uint64_t fill_blank_scores(std::vector<Entry>& entries) {
  if (std::ranges::none_of(entries, &Entry::score)) return 0;
  const int best =
      std::ranges::max(entries, {}, [](const Entry& entry) { return std::pair(entry.has_score, entry.score); }).score;
  for (Entry& entry : entries) {
    if (!entry.has_score) entry.score = best;
  }
  return std::ranges::count(entries, false, &Entry::has_score);
}

}  // namespace

BookSize write_book(OutputFile& file, Format format, std::span<const PositionToWrite> positions,
                    const std::function<std::vector<Entry>(const PositionToWrite&)>& entries_of) {
  // Apery sorts by key and YaneuraOu by SFEN, for which every key here is 0.
  std::vector<std::pair<std::uint64_t, const PositionToWrite*>> order;
  order.reserve(positions.size());
  for (const PositionToWrite& position : positions) {
    const bool has_key = format == Format::kApery;
    order.emplace_back(!has_key                ? 0
                       : position.sfen.empty() ? position.key
                                               : apery_key(parse_sfen(position.sfen)),
                       &position);
  }
  std::ranges::sort(order, {}, [](const auto& item) { return std::tie(item.first, item.second->sfen); });

  if (format == Format::kYaneuraOu) file.write(kYaneuraOuHeader);
  BookSize size;
  std::string bytes;
  for (const auto& [key, position] : order) {
    std::vector<Entry> entries = entries_of(*position);
    sort_best_first(entries);
    bytes.clear();
    if (format == Format::kApery) {
      size.blank_scores += fill_blank_scores(entries);
      append_apery(bytes, key, entries);
    } else {
      append_yaneuraou(bytes, position->sfen, entries);
    }
    file.write(bytes);
    ++size.positions;
    size.moves += entries.size();
  }
  return size;
}

}  // namespace tokin::book
