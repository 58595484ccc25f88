#include "engine/formats/ratings.h"

#include "engine/formats/game_builder.h"
#include "engine/formats/kif/japanese_notation.h"

namespace tokin {
namespace {

std::optional<double> rating_in_name(std::string_view name) {
  constexpr int kHighestRating = 9999;
  for (const std::string_view bracket : {"(", "（"}) {
    const std::size_t start = name.rfind(bracket);
    if (start == std::string_view::npos) continue;
    std::string_view rest = name.substr(start + bracket.size());
    japanese::take(rest, "R");
    const std::optional<int> number = japanese::take_number(rest);
    if (number && *number <= kHighestRating && japanese::take_any(rest, {")", "）"})) return *number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> rating_in_text(const GameRecord& record, Color color) {
  std::optional<double> rating = rating_in_name(record.names[color]);
  for (const Header& header : record.headers) {
    std::string_view key = header.key;
    if (japanese::take_word(key, japanese::kSideWords) != color) continue;
    japanese::take(key, "の");
    if (key != "レーティング" && key != "レート") continue;
    if (const auto stated = parse_rating(header.value)) rating = stated;
  }
  return rating;
}

}  // namespace tokin
