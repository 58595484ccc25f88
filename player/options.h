#pragma once

#include "book/book.h"
#include "engine/rules/declaration.h"
#include "mcts/settings.h"
#include "mcts/skill.h"
#include "mcts/time_budget.h"
#include "nn/settings.h"
#include "player/opening_style.h"

namespace tokin::player {

// What a search runs on, besides the network.
struct ResourceSettings {
  int hash_megabytes = 2048;
  int threads = 0;
  bool root_mate_search = true;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("USI_Hash", hash_megabytes, 1, 1 << 20, "The cap on the tree, the cache and the mate table, in megabytes.");
    visit("UCT_Threads", threads, 0, 256, "Search threads, each with one batch. 0 chooses by the hardware.");
    visit("Root_Mate_Search", root_mate_search, "Look for long mates beside the search.");
  }

  bool operator==(const ResourceSettings&) const = default;
};

struct PlaySettings {
  int skill_level = mcts::kFullSkill;
  int threads = 0;
  int nodes_limit = 0;
  int const_playout = 0;
  int multi_pv = 1;
  bool ponder = false;
  int resign_threshold = 0;
  int eval_coef = 756;
  int pv_interval = 500;
  std::string entering_king{kEnteringKingRuleNames[static_cast<int>(kDefaultEnteringKingRule)]};
  std::string opening_style{kOpeningStyleNames[0]};

  EnteringKingRule entering_king_rule() const {
    return entering_king_rule_named(entering_king).value_or(kDefaultEnteringKingRule);
  }

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Skill_Level", skill_level, 0, mcts::kFullSkill, "From a beginner's opponent to full strength.");
    visit("Opening_Style", opening_style, kOpeningStyleNames, "Where the rook goes in the opening. Not for analysis.");
    visit("Threads", threads, 0, 256, "The cores to use, unless DNN_CPU_Threads and UCT_Threads say. 0 for all.");
    visit("NodesLimit", nodes_limit, 0, 2'000'000'000, "The most playouts of a search. 0 for no limit.");
    visit("Const_Playout", const_playout, 0, 2'000'000'000,
          "Playouts a move, as the clock allows. 0 goes by the clock.");
    visit("MultiPV", multi_pv, 1, 593, "How many moves to search and report. More than 1 weakens play.");
    visit("USI_Ponder", ponder, "Name a reply to think about in the opponent's time.");
    visit("Resign_Threshold", resign_threshold, 0, 1000, "Resign below this winning chance, per mille.");
    visit("Eval_Coef", eval_coef, 1, 10'000, "The score is this times the log-odds of winning.");
    visit("PV_Interval", pv_interval, 0, 3'600'000, "Milliseconds between reports. 0 reports only at the end.");
    visit("EnteringKingRule", entering_king, kEnteringKingRuleNames,
          "How an entered king wins. The rules with H count a handicap's pieces for its giver.");
  }
};

// dlshogi's way to vary the opening.
struct VarietySettings {
  int ply = 0;
  int temperature = 10'000;
  int temperature_drop = 1000;
  int cutoff = 15;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Random_Ply", ply, 0, 1000, "Up to this move number, draw one of the nearly best moves.");
    visit("Random_Temperature", temperature, 0, 100'000,
          "Their chances are their visits to the power of 1,000 over this.");
    visit("Random_Temperature_Drop", temperature_drop, 0, 100'000, "How much that falls with each own move, to 100.");
    visit("Random_Cutoff", cutoff, 0, 1000,
          "Nearly best means within this winning chance, per mille; less in an uneven position.");
  }
};

struct Options {
  nn::Settings network;
  ResourceSettings resources;
  PlaySettings play;
  VarietySettings variety;
  mcts::TimeSettings time;
  mcts::Settings search;
  book::Settings book;
  std::string log_file;

  template <class Visit>
  void declare(Visit&& visit) {
    network.declare(visit);
    resources.declare(visit);
    play.declare(visit);
    variety.declare(visit);
    time.declare(visit);
    book.declare(visit);
    search.declare(visit);
    visit("Log_File", log_file, "Appends each line heard and said to this file, with the time. Empty for none.");
  }
};

}  // namespace tokin::player
