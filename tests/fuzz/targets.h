#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tokin::fuzz {

// A parser under test.
struct Target {
  std::string name;
  // Takes any bytes, and returns whether the parser accepted some of them. Throws only if an invariant is broken.
  bool (*check)(std::string_view bytes);
  // Inputs that it accepts, for the mutations to start from.
  std::vector<std::string> (*seeds)();
};

std::vector<Target> record_targets();
std::vector<Target> usi_targets();
Target book_target();
Target game_summary_target();
Target onnx_target();

inline std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& group :
       {record_targets(), usi_targets(), std::vector{book_target(), game_summary_target(), onnx_target()}}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace tokin::fuzz
