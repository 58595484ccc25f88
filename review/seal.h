#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "engine/formats/record.h"

// A review's page ends in a seal: two comments that say what was reviewed, and hold checksums of the page and its KIF.
// They tell a review that can be made again from one that somebody has added to. Pages of 0.1.0 have no checksums.
namespace tokin::review {

struct ReviewFiles {
  std::filesystem::path page;
  std::filesystem::path kif;
};

// What a review is made from.
struct Source {
  // `name` is that of the record's file.
  Source(std::string_view name, const GameRecord& record);

  // Of the moves alone.
  std::uint64_t key;
  // Of the name and all of the record, with its players and comments.
  std::string checksum;
};

// To append to the `page`, which will be saved with the `kif` as those files.
std::string seal_for(const Source& source, const ReviewFiles& files, std::string_view page, std::string_view kif);

// Whether the file ends as a review's page does.
bool is_review_page(const std::filesystem::path& page);

// Whether the page is a review of a game with the record's moves, changed since or not.
bool is_page_of(const std::filesystem::path& page, const GameRecord& record);

// The Source::checksum in the page's seal. Empty if it has none.
std::string source_checksum_in(const std::filesystem::path& page);

// Whether the files are a review of that source, exactly as it was saved and under the same name. The KIF may be gone.
bool is_untouched_review(const ReviewFiles& files, const Source& source);

// A folder's index ends in a checksum too.
std::string sealed_index(std::string_view page);
bool is_sealed_index(std::string_view contents);

// Empty if it cannot be read.
std::string contents_of(const std::filesystem::path& path);

}  // namespace tokin::review
