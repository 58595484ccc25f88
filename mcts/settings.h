#pragma once

#include "engine/mate/short_mate.h"
#include "engine/rules/referee.h"

namespace tokin::mcts {

// USI options are integers, so fractional settings are given in hundredths.
constexpr float hundredths(int number) { return static_cast<float>(number) / 100; }

// docs/search.md says how the defaults were chosen.
struct Settings {
  int c_init = 92;
  int c_base = 15000;
  int c_fpu_reduction = 12;
  int c_init_root = 95;
  int c_base_root = 15000;
  int c_fpu_reduction_root = 0;
  int c_visit_power = 89;
  int c_variance_power = 60;
  int softmax_temperature = 175;
  bool variance_scaling = true;
  int value_sharpness = 600;
  int mean_weight = 60;
  int value_correction = 45;
  bool graph_search = true;
  int virtual_loss = 8;
  int batch_growth = 25;
  int leaf_mate_plies = 3;
  int tree_mate_visits = 12;
  int tree_mate_nodes = 400;
  int lcb_least_visits = 15;
  int lcb_deviations = 150;
  int draw_ply = kNoMoveLimit;
  // Whether a mate on the last move that `draw_ply` allows is a draw too, as on shogi-server. Not a USI option.
  bool limit_outranks_mate = false;
  int draw_value_black = 500;
  int draw_value_white = 500;
  bool search_extension = true;
  int extension_ratio = 120;
  int extension_factor = 150;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("C_init", c_init, 0, 1000, "Weight of exploration, in hundredths.");
    visit("C_base", c_base, 1, 100'000'000, "Visits at which exploration has grown by ln 2.");
    visit("C_fpu_reduction", c_fpu_reduction, 0, 100, "How much worse an untried move is assumed, in hundredths.");
    visit("C_init_root", c_init_root, 0, 1000, "C_init at the root.");
    visit("C_base_root", c_base_root, 1, 100'000'000, "C_base at the root.");
    visit("C_fpu_reduction_root", c_fpu_reduction_root, 0, 100, "C_fpu_reduction at the root.");
    visit("C_visit_power", c_visit_power, 50, 100,
          "A move's bonus for exploration falls with this power of its visits, in hundredths.");
    visit("C_variance_power", c_variance_power, 0, 100,
          "With Variance_Scaling, exploration grows with this power of the values' deviation, in hundredths.");
    visit("Softmax_Temperature", softmax_temperature, 1, 1000, "Flattens the policy, in hundredths.");
    visit("Variance_Scaling", variance_scaling, "Explore more where the playouts' values lie far apart.");
    visit("Value_Sharpness", value_sharpness, 0, 1200,
          "How much more the better moves count in a position's value, in hundredths. 0 takes the plain mean.");
    visit("Mean_Weight", mean_weight, 0, 100,
          "How much a move's mean playout counts beside its value in steering a playout, in percent.");
    visit("Value_Correction", value_correction, 0, 100,
          "How much of the network's error in similar positions is taken off a leaf's value, in percent.");
    visit("Graph_Search", graph_search, "Search a position once, by whichever order of moves it is reached.");
    visit("Virtual_Loss", virtual_loss, 0, 100,
          "The share of a loss that an unfinished playout counts as, in percent.");
    visit("Batch_Growth", batch_growth, 0, 1000,
          "Leaves under way, in percent of the square root of visits times batch size.");
    visit("Leaf_Mate_Plies", leaf_mate_plies, 0, mate::kMaxShortMatePlies, "Depth of the mate search at each leaf.");
    visit("Tree_Mate_Visits", tree_mate_visits, 1, 1'000'000, "Visits at which a position gets a df-pn mate search.");
    visit("Tree_Mate_Nodes", tree_mate_nodes, 0, 10'000, "The nodes of that search. 0 for none.");
    visit("LCB_Least_Visits", lcb_least_visits, 1, 100,
          "Moves with this percentage of the most visits compete by their values. 100 plays the most visited.");
    visit("LCB_Deviations", lcb_deviations, 0, 1000, "Standard errors taken off those values, in hundredths.");
    visit("Draw_Ply", draw_ply, 0, 100'000, "The game is drawn once this move number is played. 0 for no limit.");
    visit("Draw_Value_Black", draw_value_black, 0, 1000, "What a draw by Black's move is worth to Black, per mille.");
    visit("Draw_Value_White", draw_value_white, 0, 1000, "What a draw by White's move is worth to White, per mille.");
    visit("Search_Extension", search_extension, "Search on, once, when the two best moves are close.");
    visit("Search_Extension_Ratio", extension_ratio, 100, 10'000,
          "Close means that the first has under this percentage of the second's visits.");
    visit("Search_Extension_Factor", extension_factor, 100, 1000, "The extended budget, in percent.");
  }

  bool operator==(const Settings&) const = default;
};

}  // namespace tokin::mcts
