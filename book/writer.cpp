#include "book/writer.h"

#include "book/apery.h"
#include "book/yaneuraou.h"
#include "engine/formats/sfen.h"

namespace tokin::book {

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
      append_apery(bytes, key, entries);
      if (std::ranges::any_of(entries, &Entry::score))
        size.blank_scores += std::ranges::count(entries, false, &Entry::has_score);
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
