#include "book/builder.h"

#include <utility>

#include "engine/formats/score.h"
#include "engine/formats/sfen.h"

namespace tokin::book {

void Builder::add(const GameRecord& record) {
  record.replay([&](const Position& position, const RecordedMove& move) {
    const bool is_winner = record.outcome && record.outcome->result == win_for(position.mover());
    if (position.move_number() > settings_.max_ply || !move.is_sample || (settings_.winner_only && !is_winner)) return;
    Node& node = nodes_[position.key()];
    if (node.sfen.empty() || position.move_number() < node.move_number) {
      node.sfen = to_sfen(position);
      node.move_number = position.move_number();
    }
    const auto found = std::ranges::find(node.tallies, move.move, &Tally::move);
    Tally& tally = found != node.tallies.end() ? *found : node.tallies.emplace_back(Tally{move.move});
    ++tally.count;
    if (move.score) {
      ++tally.scores;
      tally.score_sum += std::clamp(*move.score, -kWinningScore, kWinningScore);
    }
  });
}

std::vector<Entry> Builder::entries_of(const Node& node) const {
  std::vector<Entry> entries;
  for (const Tally& tally : node.tallies) {
    if (std::cmp_less(tally.count, settings_.min_count)) continue;
    const auto score = static_cast<int>(tally.score_sum / std::max(tally.scores, 1U));
    entries.push_back({.move = tally.move, .score = score, .count = tally.count, .has_score = tally.scores > 0});
  }
  return entries;
}

Move Builder::commonest_move(const Position& position) const {
  const auto node = nodes_.find(position.key());
  return node == nodes_.end() ? Move{} : std::ranges::max_element(node->second.tallies, {}, &Tally::count)->move;
}

BookSize Builder::write(OutputFile& file, Format format) const {
  std::vector<PositionToWrite> positions;
  for (const auto& [key, node] : nodes_) {
    if (!entries_of(node).empty()) positions.push_back({key, node.sfen});
  }
  return write_book(file, format, positions, [&](const PositionToWrite& written) {
    std::vector<Entry> entries = entries_of(nodes_.at(written.key));
    const Position position = parse_sfen(written.sfen);
    for (Entry& entry : entries) entry.reply = commonest_move(position.after(entry.move));
    return entries;
  });
}

}  // namespace tokin::book
