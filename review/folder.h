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

// Names each game's two files after its record's. Only an earlier review of the same game is replaced.
class ReviewFolder {
 public:
  explicit ReviewFolder(const std::filesystem::path& folder) : folder_(made_folder(folder)) {}

  // These two take the reader's latest game. The folder may lie among the inputs.
  bool is_own_output(const RecordReader& reader, const GameRecord& record) const;
  ReviewFiles claim(const RecordReader& reader, const GameRecord& record);

 private:
  std::filesystem::path folder_;
  // In lower case, as Windows tells no others apart.
  std::set<std::string> claimed_;
  std::map<std::string, int> uses_;
};

}  // namespace tokin::review
