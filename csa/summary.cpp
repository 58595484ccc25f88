#include "csa/summary.h"

#include "engine/formats/csa/csa.h"
#include "engine/formats/game_builder.h"
#include "io/encoding.h"

namespace tokin::csa {
namespace {

constexpr std::int64_t kMostUnits = 1'000'000'000;
constexpr std::int64_t kMinute = 60'000;

std::int64_t parse_count(std::string_view text) {
  const auto count = parse_integer<std::int64_t>(text);
  if (!count || *count < 0 || *count > kMostUnits)
    throw Error("{} is not a number from 0 to {}", in_quotes(text), kMostUnits);
  return *count;
}

// "1sec", "1min", "100msec", "0.1sec".
std::int64_t parse_unit(std::string_view text) {
  const std::size_t split = std::min(text.size(), text.find_first_not_of("0123456789."));
  const std::string_view name = text.substr(split);
  const std::int64_t scale = name == "msec" ? 1 : name == "sec" ? 1000 : name == "min" ? kMinute : 0;
  const std::int64_t unit = parse_thousandths(text.substr(0, split)).value_or(0) * scale / 1000;
  if (unit < 1 || unit > 60 * kMinute) throw Error("{} is not a unit of time", in_quotes(text));
  return unit;
}

// A time control in the server's units. They are converted at the end, since Time_Unit may be the last line.
struct StatedTime {
  TimeRule rule;
  bool rounds_up = false;

  void read(std::string_view key, std::string_view value) {
    if (key == "Time_Unit") rule.unit = parse_unit(value);
    if (key == "Total_Time") rule.total = parse_count(value);
    if (key == "Byoyomi") rule.byoyomi = parse_count(value);
    if (key == "Increment") rule.increment = parse_count(value);
    if (key == "Delay") rule.delay = parse_count(value);
    if (key == "Least_Time_Per_Move") rule.least_cost = parse_count(value);
    if (key == "Time_Roundup") rounds_up = value == "YES";
  }

  TimeRule in_milliseconds(std::string_view game_id) const {
    TimeRule result = rule;
    // In shogi-server's stop-watch games, named like NAME-600-060, Time_Unit says minutes but all times are in seconds,
    // and the total includes the byoyomi.
    if (rule.unit == kMinute &&
        game_id.find(fmt::format("-{}-0{}+", rule.total, rule.byoyomi)) != std::string_view::npos) {
      result.unit = 1000;
      result.byoyomi = std::min(rule.byoyomi, rule.total);
      result.total -= result.byoyomi;
    }
    if (rounds_up) result.least_cost = std::max<std::int64_t>(1, result.least_cost);
    for (std::int64_t* time : {&result.total, &result.byoyomi, &result.increment, &result.least_cost, &result.delay})
      *time *= result.unit;
    return result;
  }
};

class SummaryParser {
 public:
  void read(std::string_view line) {
    if (consume(line, "BEGIN ")) {
      block_ = line;
    } else if (line.starts_with("END ")) {
      block_.clear();
    } else if (block_ == "Position") {
      position_.append(line) += '\n';
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      read_value(line.substr(0, colon), trimmed(line.substr(colon + 1)));
    } else {
      throw Error("it is not KEY:VALUE");
    }
  }

  Summary finish() const {
    if (!own_color_) throw Error("the game summary lacks Your_Turn");
    Summary summary{position_record(), *own_color_, max_moves_};
    summary.record.names = names_;
    summary.record.event = id_;
    summary.record.outcome.reset();
    for (const Color color : {kBlack, kWhite}) summary.time_rules[color] = times_[color].in_milliseconds(id_);
    // parse_csa() has read the times as seconds, but they are in the summary's unit.
    for (std::size_t ply = 0; ply < summary.record.moves.size(); ++ply) {
      std::optional<int>& time = summary.record.moves[ply].milliseconds;
      const std::int64_t unit = summary.time_rules[summary.record.mover_at(ply)].unit;
      time = static_cast<int>(std::min<std::int64_t>(INT32_MAX, time.value_or(0) * unit / 1000));
    }
    return summary;
  }

 private:
  void read_value(std::string_view key, std::string_view value) {
    if (block_ == "Time" || block_ == "Time+") times_[kBlack].read(key, value);
    if (block_ == "Time" || block_ == "Time-") times_[kWhite].read(key, value);
    if (!block_.empty()) return;
    if (key == "Game_ID") id_ = to_utf8(value);
    if (key == "Name+") names_[kBlack] = to_utf8(value);
    if (key == "Name-") names_[kWhite] = to_utf8(value);
    if (key == "Max_Moves") max_moves_ = static_cast<int>(parse_count(value));
    if (key == "Your_Turn") {
      if (value != "+" && value != "-") throw Error("the side is neither + nor -");
      own_color_ = value == "+" ? kBlack : kWhite;
    }
  }

  GameRecord position_record() const try { return parse_csa(position_); } catch (const Error& error) {
    throw Error("the game summary's position, {}", error.what());
  }

  std::string block_;
  std::string id_;
  std::array<std::string, 2> names_;
  std::optional<Color> own_color_;
  int max_moves_ = kNoMoveLimit;
  std::array<StatedTime, 2> times_;
  std::string position_;
};

}  // namespace

Summary parse_summary(std::span<const std::string> lines) {
  SummaryParser parser;
  for (const std::string& line : lines) {
    try {
      parser.read(line);
    } catch (const Error& error) {
      throw Error("the game summary's line {}: {}", in_quotes(line), error.what());
    }
  }
  return parser.finish();
}

}  // namespace tokin::csa
