#include "match/usage.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tokin::match {
namespace {

struct Pace {
  double milliseconds_per_move;
  double nodes_per_move;
  double nodes_per_second;
};

// A figure is 0 if nothing was measured.
Pace pace_of(const Effort& effort) {
  const auto ratio = [](double part, double whole) { return whole == 0 ? 0 : part / whole; };
  return {ratio(effort.milliseconds, effort.moves), ratio(effort.nodes, effort.counted_moves),
          1000 * ratio(effort.nodes, effort.counted_milliseconds)};
}

}  // namespace

std::string subject_of(const EngineSettings& engine) { return 'T' + engine.role.substr(1); }

std::string warnings_text(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += fmt::format("Warning: {}\n", warning);
  return text;
}

std::size_t column_width(std::string_view heading, const std::vector<std::string>& texts) {
  std::size_t width = heading.size();
  for (const std::string& text : texts) width = std::max(width, text.size());
  return width;
}

void Usage::add(const PlayedGame& game) {
  ++games_;
  for (const Color color : {kBlack, kWhite}) {
    const int engine = game.engine_playing(color);
    Totals& totals = engines_[engine];
    totals.effort.add(game.efforts[color]);
    totals.pondering.add(game.pondering[color]);
    totals.time_due += settings_.engines[engine].limit.time_due(game.efforts[color].moves);
    totals.threads = std::max(totals.threads, game.load.threads[side_playing(color, game.index)]);
  }
  if (const std::int64_t threads = game.load.threads_at_once(settings_.ponder); threads > game.load.cores) {
    ++overloaded_games_;
    if (threads > worst_load_.threads_at_once(settings_.ponder)) worst_load_ = game.load;
  }
}

std::vector<std::string> Usage::warnings(const std::vector<EngineProfile>& profiles) const {
  std::vector<std::string> sentences;
  for (std::size_t engine = 0; engine < engines_.size(); ++engine) {
    const auto& [effort, pondering, time_due, threads] = engines_[engine];
    const std::string subject = subject_of(settings_.engines[engine]);
    if (2 * (effort.milliseconds + pondering.milliseconds) < time_due && effort.moves != 0) {
      sentences.push_back(
          fmt::format("{} used far less than its time: {} ms a move, where its clock allowed {} ms. "
                      "Look for a book, a time reserve or another limit in its options.",
                      subject, effort.milliseconds / effort.moves, time_due / effort.moves));
    }
    if (profiles[engine].games_before_upgrade != 0) {
      sentences.push_back(
          fmt::format("{} was upgraded after {} game(s), so the result mixes two releases of Tokin. "
                      "To measure the present one alone, choose another --out.",
                      subject, profiles[engine].games_before_upgrade));
    }
  }
  if (overloaded_games_ != 0) {
    sentences.push_back(
        fmt::format("More threads ran than there are cores in {} of {} games: up to {} threads on {} core(s). "
                    "That weakens an engine on a clock; lower --concurrency or the engines' threads.",
                    overloaded_games_, games_, worst_load_.threads_at_once(settings_.ponder), worst_load_.cores));
  }
  return sentences;
}

std::string Usage::table(const std::vector<std::string>& labels) const {
  const std::size_t width = column_width("Engine", labels);
  std::string text =
      fmt::format("{:<{}}{:>12}{:>14}{:>14}{:>18}{:>9}{}  Limit\n", "Engine", width, "ms a move", "nodes a move",
                  "nodes/s", "longest overrun", "threads", settings_.ponder ? "     ponder hits" : "");
  for (std::size_t engine = 0; engine < engines_.size(); ++engine) {
    const auto& [effort, pondering, time_due, threads] = engines_[engine];
    const Pace pace = pace_of(effort);
    text += fmt::format("{:<{}}{:>12.0f}{:>14.0f}{:>14.0f}{:>15} ms{:>9}", labels[engine], width,
                        pace.milliseconds_per_move, pace.nodes_per_move, pace.nodes_per_second, effort.longest_overrun,
                        threads == 0 ? "?" : std::to_string(threads));
    if (settings_.ponder) text += fmt::format("{:>16}", fmt::format("{} of {}", pondering.hits, pondering.guesses));
    text += fmt::format("  {}\n", settings_.engines[engine].limit.describe());
  }
  return text;
}

Json Usage::json(int engine) const {
  const auto& [effort, pondering, time_due, threads] = engines_[engine];
  const Pace pace = pace_of(effort);
  return {{"limit", settings_.engines[engine].limit.describe()},
          {"threads", threads == 0 ? Json() : Json(threads)},
          {"moves", effort.moves},
          {"ms_per_move", pace.milliseconds_per_move},
          {"nodes_per_move", pace.nodes_per_move},
          {"nodes_per_second", pace.nodes_per_second},
          {"longest_overrun_ms", effort.longest_overrun},
          {"ponders", pondering.guesses},
          {"ponder_hits", pondering.hits}};
}

}  // namespace tokin::match
