#include "io/file_lock.h"

#include <gtest/gtest.h>

#include "tests/support/scratch_folder.h"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>

namespace tokin {
namespace {

// Returns whether this process was alone whenever it held the lock.
bool takes_turns(const std::filesystem::path& folder) noexcept {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const auto lock = FileLock::try_take(folder / "lock");
    if (!lock) continue;
    if (!std::filesystem::create_directory(folder / "inside")) return false;
    std::filesystem::remove(folder / "inside");
  }
  return true;
}

TEST(FileLock, HasOneHolderWhileItsFileIsRemovedAndMadeAgain) {
  constexpr int kProcesses = 4;
  const test::ScratchFolder folder;
  for (int process = 0; process < kProcesses; ++process) {
    if (fork() == 0) _exit(takes_turns(folder.path()) ? 0 : 1);
  }
  for (int process = 0; process < kProcesses; ++process) {
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace tokin
#endif
