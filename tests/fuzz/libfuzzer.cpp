// libFuzzer's entry points. TOKIN_FUZZ_TARGET names the target, and its seeds are written to TOKIN_FUZZ_SEEDS.
// TOKIN_FUZZ_SECONDS limits the processor time, as libFuzzer's own limit goes by the wall clock.
#include <fmt/format.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "tests/fuzz/targets.h"

namespace {

// Without a known name, lists the names and exits.
tokin::fuzz::Target start_chosen_target() {
  const char* name = std::getenv("TOKIN_FUZZ_TARGET");
  const char* folder = std::getenv("TOKIN_FUZZ_SEEDS");
  std::string names;
  for (const tokin::fuzz::Target& target : tokin::fuzz::all_targets()) {
    names += target.name + '\n';
    if (name == nullptr || target.name != name) continue;
    if (folder == nullptr) return target;
    int number = 0;
    for (const std::string& seed : target.seeds()) {
      std::ofstream(fmt::format("{}/seed-{}", folder, ++number), std::ios::binary) << seed;
    }
    return target;
  }
  fmt::print("{}", names);
  std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

const tokin::fuzz::Target& chosen_target() {
  static const tokin::fuzz::Target target = start_chosen_target();
  return target;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  chosen_target();
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const seconds = std::getenv("TOKIN_FUZZ_SECONDS");
  if (seconds != nullptr && std::clock() / CLOCKS_PER_SEC >= std::atol(seconds)) std::raise(SIGTERM);
  chosen_target().check({reinterpret_cast<const char*>(data), size});
  return 0;
}
