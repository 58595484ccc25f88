#include "csa/summary.h"
#include "io/text.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace tokin::fuzz {
namespace {

bool check_game_summary(std::string_view bytes) {
  std::vector<std::string> lines;
  while (!bytes.empty()) lines.emplace_back(consume_line(bytes));
  const std::optional<csa::Summary> summary = accepted([&] { return csa::parse_summary(lines); });
  if (!summary) return false;
  check_position(summary->record.game().position());
  const player::ClockTimes times = csa::Clock(summary->time_rules).times_for(summary->own_color);
  require(times.time[summary->own_color].value_or(0) >= 0 && times.byoyomi.value_or(0) >= 0, "no time is negative");
  return true;
}

std::vector<std::string> game_summary_seeds() {
  return {
      "Game_ID:e+x-600-060+a+b\nName+:a\nYour_Turn:+\nMax_Moves:256\nBEGIN Time\nTime_Unit:1min\nTotal_Time:600\n"
      "Byoyomi:60\nEND Time\nBEGIN Time-\nTime_Unit:0.5sec\nIncrement:3\nTime_Roundup:YES\nLeast_Time_Per_Move:1\n"
      "END Time-\nBEGIN Position\nPI82HI\n-\n-3334FU,T12\n+7776FU,T1\nEND Position\n"};
}

}  // namespace

Target game_summary_target() { return {"game_summary", check_game_summary, game_summary_seeds}; }

}  // namespace tokin::fuzz
