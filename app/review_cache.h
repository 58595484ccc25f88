#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "app/json.h"

namespace tokin::app {

// Finished reviews, as the page's data, by GameRecord::key(): a game that is renamed, commented or pasted again keeps
// its review. One that is damaged, or in another version's form, counts as missing. For any thread.
class ReviewCache {
 public:
  explicit ReviewCache(std::filesystem::path folder);

  // `accuracy` and `puzzles`, which are quick to read for a long list of games.
  std::optional<Json> summary(std::uint64_t key);
  std::optional<Json> review(std::uint64_t key);
  void save(std::uint64_t key, const Json& review);

 private:
  std::filesystem::path file_of(std::uint64_t key) const;
  // A file has two lines of JSON: the summary and the review.
  std::optional<Json> read_line(std::uint64_t key, int index) const;

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::uint64_t, Json> summaries_;
};

}  // namespace tokin::app
