#include "io/shuffler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "tests/support/scratch_folder.h"

namespace tokin {
namespace {

std::vector<std::string> shuffled_items(const std::vector<std::string>& items, int seed, std::size_t most_bytes) {
  const test::ScratchFolder folder;
  std::vector<std::string> result;
  {
    Shuffler shuffler(folder.path() / "out", seed, most_bytes);
    for (const std::string& item : items) shuffler.add(item);
    shuffler.drain([&](std::string_view item) { result.emplace_back(item); });
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  return result;
}

TEST(Shuffler, KeepsEveryItemAndMixesNearWithFarInAnyMemory) {
  std::vector<std::string> items = {"", std::string(100'000, '9')};
  for (int number = 0; number < 3000; ++number) items.push_back(std::to_string(10'000 + number));
  std::ranges::sort(items);
  // In memory, in piles, and in piles of piles.
  for (const std::size_t most_bytes : {1'000'000, 20'000, 2'000}) {
    std::vector<std::string> result = shuffled_items(items, 1, most_bytes);
    EXPECT_EQ(result, shuffled_items(items, 1, most_bytes));
    const auto is_early = [](const std::string& item) { return item < "11500"; };
    EXPECT_NEAR(std::count_if(result.begin(), result.begin() + 1000, is_early), 500, 60);
    int rises = 0;
    for (std::size_t index = 1; index < result.size(); ++index)
      rises += static_cast<int>(result[index - 1] < result[index]);
    EXPECT_NEAR(rises, 1500, 70);
    std::ranges::sort(result);
    EXPECT_EQ(result, items);
  }
}

TEST(Shuffler, GivesEveryOrderAsOften) {
  std::map<std::vector<std::string>, int> counts;
  for (int seed = 0; seed < 600; ++seed) ++counts[shuffled_items({"a", "b", "c"}, seed, 1000)];
  EXPECT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 100, 35);
}

}  // namespace
}  // namespace tokin
