#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "book/openings.h"
#include "match/time_control.h"
#include "measure/statistics.h"

namespace tokin::match {

// The two engines, in the order of every array "by side".
constexpr std::array<const char*, 2> kSideNames = {"first", "second"};

constexpr int side_playing(Color color, int game) { return color == measure::color_of_first(game) ? 0 : 1; }

// Two engines that meet, by side, as their places in Settings::engines.
using Pair = std::array<int, 2>;

// Between two engines.
constexpr int kMaxGames = 100'000;
constexpr int kMaxTournamentEngines = 100;
constexpr int kMaxTournamentGames = 1'000'000;

// As the user gave them.
struct EngineSettings {
  // How messages name it: "the first engine".
  std::string role;
  std::string command;
  // NAME=VALUE, or NAME for a button.
  std::vector<std::string> options;
  // In UTF-8. Empty for the name that the engine gives.
  std::string name;
  // Empty for the program's own.
  std::string folder;
  TimeControl limit;
};

struct Rules {
  int max_moves = 320;
  int time_margin = 1'000;
  int move_timeout = 60'000;
  int ready_timeout = 600'000;
  int adjudicate_score = 0;
  int adjudicate_moves = 4;

  template <class Visit>
  void declare(Visit&& visit) {
    constexpr int kDay = 86'400'000;
    visit("Max_Moves", max_moves, 1, 10'000, "A game is drawn after this move number.");
    visit("Time_Margin", time_margin, 0, kDay, "Milliseconds by which a move may overrun the clock.");
    visit("Move_Timeout", move_timeout, 1, kDay, "Milliseconds after which an engine without a clock has hung.");
    visit("Ready_Timeout", ready_timeout, 1, kDay, "Milliseconds that an engine may take to get ready.");
    visit("Adjudicate_Score", adjudicate_score, 0, 30'000,
          "End a game when both engines give one side this score; 0 never does.");
    visit("Adjudicate_Moves", adjudicate_moves, 1, 100, "For how many moves in a row each engine must give it.");
  }
};

// Of a match, which has two engines, or of a tournament.
struct Settings {
  std::vector<EngineSettings> engines;
  Rules rules;
  // A list of openings or a book.
  std::filesystem::path openings;
  int opening_plies = book::kDefaultOpeningPlies;
  int seed = 1;
  // For each pair of engines.
  int games = 100;
  int concurrency = 1;
  bool ponder = false;
  std::filesystem::path folder;
  // For a match.
  std::optional<measure::Sprt> sprt;
  // For a tournament: only the first engine's pairs play.
  bool gauntlet = false;
};

}  // namespace tokin::match
