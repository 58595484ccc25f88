#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "review/review.h"
#include "review/seal.h"

namespace tokin::review {

// Saves reviews, each as a page and a KIF that are named after the record's file, with a number if that name is taken.
// It replaces only an untouched review of the same record. Several processes may save into one folder.
class ReviewFolder {
 public:
  // Throws Error if no file can be made there.
  explicit ReviewFolder(const std::filesystem::path& folder);

  // Whether the record, read from `file`, is the KIF of a review here. The folder may lie among the inputs.
  bool holds_as_review(const std::filesystem::path& file, const GameRecord& record) const;

  // `record_file` is the name of the file that the game came from, and `language` is as for review_page().
  ReviewFiles save(std::string_view record_file, const GameReview& game, std::string_view language);

 private:
  std::string next_name(const std::string& stem, const Source& source);

  std::filesystem::path folder_;
  // The names of the reviews that were here at the start and have not been tried, by Source::checksum.
  std::multimap<std::string, std::string> earlier_names_;
  // By stem, the last number that was tried.
  std::map<std::string, int> numbers_;
  // In lower case, since Windows ignores the case of file names.
  std::set<std::string> saved_names_;
};

}  // namespace tokin::review
