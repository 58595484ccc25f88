#include "engine/formats/record_filter.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstdlib>

#include "io/error.h"
#include "io/text.h"

namespace tokin {
namespace {

bool apply_floodgate_score_rules(GameRecord& record) {
  constexpr int kMateScore = 100'000;
  constexpr int kAbsurdScore = 1'000'000;
  std::array<bool, 2> has_score{};
  bool is_decided = false;
  for (std::size_t ply = 0; ply < record.moves.size(); ++ply) {
    RecordedMove& move = record.moves[ply];
    if (move.score) has_score[record.mover_at(ply)] = true;
    const int size = std::abs(move.score.value_or(0));
    if (is_decided) {
      move.is_sample = false;
    } else if (size > kAbsurdScore) {
      return false;
    }
    is_decided = is_decided || size >= kMateScore;
  }
  return has_score[kBlack] && has_score[kWhite];
}

}  // namespace

RecordFilter::RecordFilter(const FilterSettings& settings) : settings_(settings) {
  std::string list = boost::to_lower_copy(settings.endings);
  std::ranges::replace(list, ',', ' ');
  std::ranges::replace(list, '-', '_');
  for (const std::string_view word : split_words(list)) {
    const std::size_t index = std::ranges::find(kEndingNames, word) - kEndingNames.begin();
    if (word == "all") {
      keeps_ending_.fill(true);
    } else if (index < kEndingNames.size()) {
      keeps_ending_[index] = true;
    } else {
      throw Error("{} is not an ending; they are all, {}", in_quotes(word), fmt::join(kEndingNames, ", "));
    }
  }
}

bool RecordFilter::apply(GameRecord& record) {
  const auto is_too_weak = [&](std::optional<double> rating) { return rating.value_or(0) < settings_.min_rating; };
  if (settings_.min_rating > 0 && std::ranges::any_of(record.ratings, is_too_weak)) return false;
  if (std::ssize(record.moves) < settings_.min_moves || std::ssize(record.moves) > settings_.max_moves) return false;
  if (!(record.outcome ? keeps_ending_[static_cast<int>(record.outcome->ending)] : keeps_ending_.back())) return false;
  if (settings_.floodgate_scores && !apply_floodgate_score_rules(record)) return false;
  if (settings_.scored_only) {
    for (RecordedMove& move : record.moves) move.is_sample = move.is_sample && move.score;
    if (std::ranges::none_of(record.moves, &RecordedMove::is_sample)) return false;
  }
  return !settings_.unique || seen_.insert(record.key()).second;
}

}  // namespace tokin
