#include "csa/game_line.h"
#include "csa/summary.h"
#include "engine/rules/movegen.h"
#include "io/text.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace tokin::fuzz {
namespace {

// A summary and, after START, the lines of its game.
bool check_game_summary(std::string_view bytes) {
  std::vector<std::string> lines;
  while (!bytes.empty() && !consume(bytes, "START\n")) lines.emplace_back(consume_line(bytes));
  const std::optional<csa::Summary> summary = accepted([&] { return csa::parse_summary(lines); });
  if (!summary) return false;
  Position position = summary->record.game().position();
  csa::Clock clock(summary->time_rules);
  for (;;) {
    check_position(position);
    const player::ClockTimes times = clock.times_for(summary->own_color);
    require(times.time[summary->own_color].value_or(0) >= 0 && times.byoyomi.value_or(0) >= 0, "no time is negative");
    require(clock.longest_exchange().value_or(INT64_MAX) > times.time[summary->own_color].value_or(0),
            "the server's deadline is later than our own");
    if (bytes.empty()) return true;
    const csa::GameLine line = csa::parse_game_line(position, consume_line(bytes));
    if (line.kind != csa::GameLine::Kind::kMove) continue;
    require(is_legal(position, line.move), "a move that is accepted is legal");
    clock.charge(position.mover(), line.units.value_or(0) * summary->time_rules[position.mover()].unit);
    position = position.after(line.move);
  }
}

std::vector<std::string> game_summary_seeds() {
  return {
      "Game_ID:e+x-600-060+a+b\nName+:a\nYour_Turn:+\nMax_Moves:256\nBEGIN Time\nTime_Unit:1min\nTotal_Time:600\n"
      "Byoyomi:60\nEND Time\nBEGIN "
      "Time-\nTime_Unit:0.5sec\nIncrement:3\nDelay:2\nTime_Roundup:YES\nLeast_Time_Per_Move:1\n"
      "END Time-\nBEGIN Position\nPI82HI\n-\n-3334FU,T12\n+7776FU,T1\nEND Position\n"
      "START\n-2288UM,T4\n+7988GI\nhello\n-0045KA,T0,x\n##[NOTE]\n%TORYO,T1\n#RESIGN\n#LOSE\n"};
}

}  // namespace

Target game_summary_target() { return {"game_summary", check_game_summary, game_summary_seeds}; }

}  // namespace tokin::fuzz
