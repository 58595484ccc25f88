#include "review/index.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "index_html.h"
#include "io/error.h"
#include "io/files.h"
#include "io/html.h"
#include "io/output_file.h"
#include "review/seal.h"

namespace tokin::review {
namespace {

using Json = nlohmann::ordered_json;
// By the file name of each review's page: its size and time, which change when it is replaced.
using Stamps = std::map<std::string, std::string>;

Stamps stamps_in(const std::filesystem::path& folder) {
  Stamps stamps;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() != ".html" || !is_review_page(entry.path())) continue;
    stamps[path_text(entry.path().filename())] =
        fmt::format("{} {}", entry.file_size(error), entry.last_write_time(error).time_since_epoch().count());
  }
  return stamps;
}

// Not an object if the page has no data, or has been damaged.
Json data_in(std::string_view page) {
  constexpr std::string_view kStart = R"(<script id="data" type="application/json">)";
  const std::size_t start = page.find(kStart);
  if (start == std::string_view::npos) return {};
  page.remove_prefix(start + kStart.size());
  return Json::parse(page.substr(0, page.find("</script>")), nullptr, /*allow_exceptions=*/false);
}

// A page that an editor has damaged is listed by its name alone.
Json index_entry(const std::filesystem::path& page) {
  Json entry = Json::object();
  const Json data = data_in(contents_of(page));
  if (!data.is_object() || !data.contains("moves")) return entry;
  for (const char* const key : {"names", "sides", "event", "headers", "outcome"}) entry[key] = data.value(key, Json());
  entry["plies"] = data["moves"].size();
  // Before the data had a version, accuracy meant something else.
  if (data.contains("version")) entry["accuracy"] = data.value("accuracy", Json());
  return entry;
}

// Reads only the pages that the earlier index does not list as they are now.
std::string index_page(const std::filesystem::path& folder, const Stamps& stamps, const Json& earlier,
                       std::string_view language) {
  std::map<std::pair<std::string, std::string>, const Json*> known;
  if (earlier.contains("reviews")) {
    for (const Json& entry : earlier["reviews"]) known[{entry.value("file", ""), entry.value("stamp", "")}] = &entry;
  }
  Json reviews = Json::array();
  for (const auto& [file, stamp] : stamps) {
    const auto entry = known.find({file, stamp});
    reviews.push_back(entry != known.end() ? *entry->second : index_entry(folder / file));
    reviews.back().update({{"file", file}, {"stamp", stamp}});
  }
  const Json data = {{"language", language}, {"reviews", std::move(reviews)}};
  return page_with_data(kIndexHtml, data.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

std::optional<std::filesystem::path> write_index(const std::filesystem::path& folder, std::string_view language) {
  Stamps stamps = stamps_in(folder);
  for (int number = 1;;) {
    const std::filesystem::path path = folder / (number == 1 ? "index.html" : fmt::format("index-{}.html", number));
    std::error_code error;
    const bool exists = std::filesystem::exists(std::filesystem::symlink_status(path, error));
    if (!exists && stamps.size() < 2) return std::nullopt;
    const std::string earlier = contents_of(path);
    std::optional<OutputFile> file;
    try {
      if (!exists || is_sealed_index(earlier)) file.emplace(path);
    } catch (const Error&) {
      if (!exists) throw;  // Otherwise the earlier index is read-only.
    }
    if (!file) {
      ++number;
      continue;
    }
    file->write(sealed_index(index_page(folder, stamps, data_in(earlier), language)));
    if (exists) {
      file->commit();
    } else if (!file->commit_if_new()) {
      continue;
    }
    // Another job may have added a review meanwhile, and this index may have replaced the one that listed it.
    Stamps now = stamps_in(folder);
    if (now == stamps) return path;
    stamps = std::move(now);
  }
}

}  // namespace tokin::review
