#pragma once

#include <cstdint>

namespace tokin::selfplay {

// Counts over games.
struct Tally {
  std::int64_t games = 0;
  // The moves that are training positions.
  std::int64_t positions = 0;
  std::int64_t moves = 0;
  std::int64_t extended_moves = 0;
  std::int64_t playouts = 0;
  std::int64_t black_wins = 0;
  std::int64_t white_wins = 0;
  std::int64_t resignations = 0;
  // Games that went on past a resignation, and those of them that the resigner did not lose.
  std::int64_t checked_resignations = 0;
  std::int64_t false_resignations = 0;

  // Calls visit(name, member) for each.
  template <class Visit>
  static void each(Visit&& visit) {
    visit("games", &Tally::games);
    visit("positions", &Tally::positions);
    visit("moves", &Tally::moves);
    visit("extended_moves", &Tally::extended_moves);
    visit("playouts", &Tally::playouts);
    visit("black_wins", &Tally::black_wins);
    visit("white_wins", &Tally::white_wins);
    visit("resignations", &Tally::resignations);
    visit("checked_resignations", &Tally::checked_resignations);
    visit("false_resignations", &Tally::false_resignations);
  }

  Tally& operator+=(const Tally& other) {
    each([&](const char* /*name*/, auto member) { this->*member += other.*member; });
    return *this;
  }
};

}  // namespace tokin::selfplay
