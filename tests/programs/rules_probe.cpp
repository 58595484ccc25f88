// Reads one game a line and prints its last position as: SFEN | may declare | result or - | legal moves.

#include <iostream>

#include "engine/formats/sfen.h"
#include "engine/rules/declaration.h"
#include "engine/rules/movegen.h"

int main() {
  using namespace tokin;
  for (std::string line; std::getline(std::cin, line);) {
    const Game game = parse_game(line);
    const auto outcome = game.outcome();
    std::cout << to_sfen(game.position()) << '|' << can_declare_win(game.position()) << '|'
              << (outcome ? std::to_string(static_cast<int>(outcome->result)) : "-") << '|'
              << to_usi(legal_moves(game.position())) << '\n';
  }
}
