#include "app/review_cache.h"

#include "app/puzzles.h"
#include "io/files.h"
#include "io/output_file.h"
#include "review/page.h"

namespace tokin::app {

ReviewCache::ReviewCache(std::filesystem::path folder) : folder_(made_folder(std::move(folder))) {}

std::filesystem::path ReviewCache::file_of(std::uint64_t key) const {
  return folder_ / fmt::format("{:016x}.jsonl", key);
}

std::optional<Json> ReviewCache::read_line(std::uint64_t key, int index) const {
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file_of(key)))) return std::nullopt;
  std::ifstream file = open_file(file_of(key));
  std::string line;
  for (int skipped = 0; skipped <= index; ++skipped) {
    if (!std::getline(file, line)) return std::nullopt;
  }
  Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("version") || json["version"] != review::kPageDataVersion) return std::nullopt;
  return json;
}

std::optional<Json> ReviewCache::summary(std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = summaries_.find(key); known != summaries_.end()) return std::make_optional(known->second);
  std::optional<Json> found = read_line(key, 0);
  if (found) summaries_[key] = *found;
  return found;
}

std::optional<Json> ReviewCache::review(std::uint64_t key) { return read_line(key, 1); }

void ReviewCache::save(std::uint64_t key, const Json& review) {
  Json brief = {
      {"version", review::kPageDataVersion}, {"accuracy", review.at("accuracy")}, {"puzzles", puzzles_in(review)}};
  const std::scoped_lock lock(mutex_);
  // The writer would follow a link out of the folder.
  if (std::filesystem::is_symlink(file_of(key))) std::filesystem::remove(file_of(key));
  OutputFile file(file_of(key));
  file.write(fmt::format("{}\n{}\n", text_of(brief), text_of(review)));
  file.commit();
  summaries_[key] = std::move(brief);
}

}  // namespace tokin::app
