#include "io/output_file.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>
#include <string>

#include "tests/support/scratch_folder.h"

namespace tokin {
namespace {

TEST(OutputFiles, OfTwoForOneNewNameOnlyTheFirstIsKept) {
  const test::ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "a.txt";
  {
    OutputFile first(path);
    OutputFile second(path);
    first.write("first");
    second.write("second");
    EXPECT_TRUE(first.commit_if_new());
    EXPECT_FALSE(second.commit_if_new());
  }
  std::string text;
  std::ifstream(path) >> text;
  EXPECT_EQ(text, "first");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

// A listing for every file would make the time for many files quadratic.
TEST(OutputFiles, OnlyTheFirstInAFolderLooksForAbandonedParts) {
  const test::ScratchFolder folder;
  const std::filesystem::path abandoned = folder.path() / ".tokin-01234567.part";
  for (const bool is_first : {true, false}) {
    std::ofstream(abandoned) << "half";
    OutputFile(folder.path() / "a.txt").commit();
    EXPECT_EQ(std::filesystem::exists(abandoned), !is_first);
  }
}

}  // namespace
}  // namespace tokin
