#pragma once

#include <optional>
#include <string>

#include "engine/formats/record_format.h"
#include "io/output_file.h"
#include "io/shuffler.h"

namespace tokin {

struct OutputFormat {
  RecordFormat format;
  // As .kif and .ki2 files are, unlike .kifu and .ki2u.
  bool is_shift_jis;
};

// The format of that name, or for "auto" that of the file's extension. Throws if there is none.
OutputFormat output_format(std::string_view file, std::string_view name);

// Writes games to one file, which must outlive it.
class RecordWriter {
 public:
  RecordWriter(OutputFile& file, OutputFormat format) : file_(file), format_(format) {}

  // Before the first game. The games will be in random order; in hcpe and psv, the positions will.
  void shuffle(std::uint64_t seed, std::size_t most_bytes);
  // If the format cannot hold the game, writes nothing and returns why.
  [[nodiscard]] std::optional<std::string> write(const GameRecord& record);
  // Before the file is committed.
  void finish();

 private:
  void put(std::string_view bytes);

  OutputFile& file_;
  OutputFormat format_;
  std::optional<Shuffler> shuffler_;
  std::string bytes_;
  bool is_empty_ = true;
};

}  // namespace tokin
