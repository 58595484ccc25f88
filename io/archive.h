#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/files.h"

struct archive;

// Compressed files and archives, through libarchive. Their kind is told by the extension.
namespace tokin {

// .xz, .zst or .gz
bool is_compressed(std::string_view name);
std::string_view without_compression(std::string_view name);
// .7z, .zip, or .tar with or without a compression.
bool is_archive(std::string_view name);

// The members of an archive in order. A compressed file has one, and may be several compressed streams end to end.
class ArchiveReader {
 public:
  // Takes the arguments of fseek and returns the new place. May be empty; 7z needs it.
  using Seek = std::function<std::int64_t(std::int64_t offset, int origin)>;

  ArchiveReader(std::string_view name, ByteStream::Source source, Seek seek);

  // The name of the next member that is a file; empty at the end.
  std::optional<std::string> next_member();
  // A ByteStream::Source for that member.
  std::size_t read(char* buffer, std::size_t size);
  // After an Error, whether the remaining members cannot be read.
  bool is_lost() const { return is_lost_; }
  void abandon() { is_lost_ = true; }

 private:
  void open();
  void check_end();
  [[noreturn]] void fail(std::int64_t status);

  bool is_archive_;
  ByteStream::Source source_;
  Seek seek_;
  std::string block_;
  // The part of it that the source last filled.
  std::string_view last_block_;
  // The source's own error, which libarchive would replace by a vaguer one.
  std::string source_error_;
  std::int64_t offset_ = 0;
  bool is_lost_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

// Writes one compressed stream, of the kind that `name` ends in. Such streams may be appended to each other.
class Compressor {
 public:
  Compressor(std::string_view name, std::ostream& out);

  void write(std::string_view bytes);
  void finish();

 private:
  void check(std::int64_t status) const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace tokin
