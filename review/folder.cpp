#include "review/folder.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "io/text.h"
#include "review/page.h"

namespace tokin::review {
namespace {

// An archive's names can be anything.
std::string plain_stem(std::string_view file) {
  constexpr std::size_t kMostBytes = 150;
  file = without_compression(file.substr(file.find_last_of("/\\") + 1));
  std::string stem = without_control_codes(file.substr(0, std::min(file.rfind('.'), kMostBytes)));
  std::ranges::replace_if(
      stem, [](char letter) { return std::string_view("<>:\"|?*\t").find(letter) != std::string_view::npos; }, '_');
  return stem.empty() || stem[0] == '.' ? "game" + stem : stem;
}

}  // namespace

bool ReviewFolder::is_own_output(const RecordReader& reader, const GameRecord& record) const {
  const std::string stem = plain_stem(reader.file());
  std::error_code missing;
  return std::filesystem::equivalent(reader.file(), folder_ / (stem + ".kif"), missing) &&
         is_page_of(folder_ / (stem + ".html"), record);
}

ReviewFiles ReviewFolder::claim(const RecordReader& reader, const GameRecord& record) {
  const std::string stem = plain_stem(reader.file());
  while (true) {
    const int use = ++uses_[stem];
    const std::string name = use == 1 ? stem : fmt::format("{}-{}", stem, use);
    ReviewFiles files{folder_ / (name + ".html"), folder_ / (name + ".kif")};
    const bool is_free =
        is_page_of(files.page, record) || (!std::filesystem::exists(files.page) && !std::filesystem::exists(files.kif));
    if (is_free && claimed_.insert(boost::to_lower_copy(name)).second) return files;
  }
}

}  // namespace tokin::review
