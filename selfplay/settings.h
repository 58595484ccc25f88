#pragma once

#include "engine/mate/short_mate.h"

namespace tokin::selfplay {

struct Settings {
  int playouts = 100;
  bool gumbel = false;
  int gumbel_candidates = 16;
  int value_scale = 35;
  bool improved_policy = false;
  int policy_power = 25;
  int odds_power = 140;
  int visits_power = 100;
  bool reuse_tree = false;
  int full_share = 100;
  int fast_playouts = 16;
  int root_noise = 25;
  int temperature = 100;
  int temperature_plies = 16;
  int random_plies = 0;
  int restart_share = 0;
  int max_moves = 320;
  int mate_plies = 5;
  int resign_threshold = 30;
  int play_out_share = 10;
  bool resign_handicaps = false;
  int seed = 1;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Playouts", playouts, 0, 100'000'000, "Playouts a move; nodes, for a teacher. 0 takes the network's own.");
    visit("Gumbel", gumbel, "Search the root by Gumbel halving, which suits 16 to 64 playouts.");
    visit("Gumbel_Candidates", gumbel_candidates, 2, kMaxLegalMoves, "The most moves that Gumbel search tries.");
    visit("Value_Scale", value_scale, 1, 1000, "How far Gumbel search trusts values over the policy, in hundredths.");
    visit("Improved_Policy", improved_policy, "For PUCT, record a product of policy, odds and visits.");
    visit("Policy_Power", policy_power, 0, 100, "The power of the policy in that product, in hundredths.");
    visit("Odds_Power", odds_power, 0, 10'000, "The power of the odds, in hundredths.");
    visit("Visits_Power", visits_power, 0, 1000, "The power of the visits, in hundredths.");
    visit("Reuse_Tree", reuse_tree, "For PUCT, add the playouts to those that earlier searches gave the position.");
    visit("Full_Share", full_share, 1, 100, "Percent of the moves that get all the playouts, and are recorded.");
    visit("Fast_Playouts", fast_playouts, 1, 100'000'000, "Playouts for the other moves.");
    visit("Root_Noise", root_noise, 0, 100, "Percent of the root's priors that is noise, without Gumbel.");
    visit("Temperature", temperature, 1, 1000, "Early moves are drawn by their visits at this, in hundredths.");
    visit("Temperature_Plies", temperature_plies, 0, 10'000, "How many moves after the opening are drawn so.");
    visit("Random_Plies", random_plies, 0, 100, "Unrecorded random moves after the opening.");
    visit("Restart_Share", restart_share, 0, 95, "Percent of the games that start where an earlier one was misjudged.");
    visit("Max_Moves", max_moves, 1, 10'000, "The game is drawn once this move number is played.");
    visit("Mate_Plies", mate_plies, 0, mate::kMaxShortMatePlies, "A mate this short ends the game at once.");
    visit("Resign_Threshold", resign_threshold, 0, 500, "Resign below this winning chance, per mille.");
    visit("Play_Out_Share", play_out_share, 0, 100, "Percent of the games that go on instead, to count the mistakes.");
    visit("Resign_Handicaps", resign_handicaps, "Resign handicap games too, which are otherwise played to the end.");
    visit("Seed", seed, 0, 2'000'000'000, "Another seed gives other games.");
  }
};

}  // namespace tokin::selfplay
