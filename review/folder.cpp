#include "review/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <optional>

#include "engine/formats/kif/kif_writer.h"
#include "io/archive.h"
#include "io/error.h"
#include "io/files.h"
#include "io/output_file.h"
#include "io/text.h"
#include "review/annotated_kif.h"
#include "review/page.h"

namespace tokin::review {
namespace {

// The file's name without its folder and extensions, made safe on any system: a name from an archive can be any bytes.
std::string plain_stem(std::string_view file) {
  constexpr std::size_t kMostBytes = 150;
  file = without_compression(file.substr(file.find_last_of("/\\") + 1));
  std::string stem = without_control_codes(file.substr(0, std::min(file.rfind('.'), kMostBytes)));
  std::ranges::replace_if(
      stem, [](char letter) { return std::string_view("<>:\"|?*\t").find(letter) != std::string_view::npos; }, '_');
  return stem.empty() || stem[0] == '.' ? "game" + stem : stem;
}

// Returns false, and leaves the files as they were, if they are not free for a review of that source.
bool try_saving(const ReviewFiles& files, const Source& source, std::string_view page_text, std::string_view kif_text) {
  const bool replaces = is_untouched_review(files, source);
  const bool has_kif = std::filesystem::exists(files.kif);
  if (!replaces && (has_kif || std::filesystem::exists(files.page))) return false;
  std::optional<OutputFile> page;
  std::optional<OutputFile> kif;
  try {
    page.emplace(files.page);
    kif.emplace(files.kif);
  } catch (const Error&) {
    if (replaces) return false;  // The earlier review is read-only.
    throw;
  }
  page->write(page_text);
  page->write(seal_for(source, files, page_text, kif_text));
  kif->write(kif_text);
  if (has_kif) {
    kif->commit();
  } else if (!kif->commit_if_new()) {
    return false;
  }
  // Of several processes that want one name, only one gets this far: the one that has made the KIF.
  if (replaces) {
    page->commit();
  } else if (!page->commit_if_new()) {
    std::filesystem::remove(files.kif);
    return false;
  }
  return true;
}

}  // namespace

ReviewFolder::ReviewFolder(const std::filesystem::path& folder) : folder_(made_folder(folder)) {
  require_writable_folder(folder_);
  // Sorted by length first, so that "a-2" comes before "a-10".
  std::set<std::pair<std::size_t, std::string>> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    const std::string name = path_text(entry.path().stem());
    if (entry.path().extension() == ".html") names.emplace(name.size(), name);
  }
  for (const auto& [size, name] : names) earlier_names_.emplace(source_checksum_in(folder_ / (name + ".html")), name);
}

bool ReviewFolder::holds_as_review(const std::filesystem::path& file, const GameRecord& record) const {
  std::filesystem::path path = folder_ / file.filename();
  std::error_code missing;
  return file.extension() == ".kif" && std::filesystem::equivalent(file, path, missing) &&
         is_page_of(path.replace_extension(".html"), record);
}

ReviewFiles ReviewFolder::save(std::string_view record_file, const GameReview& game, std::string_view language) {
  const std::string stem = plain_stem(record_file);
  const Source source(stem, game.record);
  const std::string page = review_page(game, language);
  const std::string kif = in_kif_encoding(annotated_kif(game, language == "en"));
  while (true) {
    const std::string name = next_name(stem, source);
    ReviewFiles files{folder_ / (name + ".html"), folder_ / (name + ".kif")};
    if (saved_names_.contains(boost::to_lower_copy(name)) || !try_saving(files, source, page, kif)) continue;
    saved_names_.insert(boost::to_lower_copy(name));
    return files;
  }
}

// Earlier reviews of the source come first, so that a game keeps its name when others are added to its file.
std::string ReviewFolder::next_name(const std::string& stem, const Source& source) {
  if (const auto [first, last] = earlier_names_.equal_range(source.checksum); first != last) {
    return earlier_names_.extract(first).mapped();
  }
  const int number = ++numbers_[stem];
  return number == 1 ? stem : fmt::format("{}-{}", stem, number);
}

}  // namespace tokin::review
