#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "engine/formats/record_reader.h"

namespace tokin::review {

struct ReviewFiles {
  std::filesystem::path page;
  std::filesystem::path kif;
};

// Names each game's two files after its record's. An earlier review is replaced, but never an input or another file.
class ReviewFolder {
 public:
  explicit ReviewFolder(const std::filesystem::path& folder) : folder_(made_folder(folder)) {}

  // For the reader's latest game.
  ReviewFiles claim(const RecordReader& reader);

 private:
  std::filesystem::path folder_;
  // In lower case, as Windows tells no others apart.
  std::set<std::string> claimed_;
  std::map<std::string, int> uses_;
};

}  // namespace tokin::review
