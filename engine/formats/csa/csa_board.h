#pragma once

#include <bitset>
#include <string_view>

#include "engine/rules/position.h"

namespace tokin {

// The first position of a game in CSA, from its P lines.
class CsaBoard {
 public:
  void read(std::string_view line);
  bool is_given() const { return is_given_; }
  Setup setup(Color mover);

 private:
  void read_rank(std::string_view line, int rank);
  bool remove(std::string_view item);
  bool add(Color color, std::string_view item);

  Setup setup_;
  std::bitset<9> ranks_;
  bool is_given_ = false;
};

}  // namespace tokin
