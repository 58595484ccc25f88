#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/archive.h"

namespace tokin {

// Opens, one after the other, the files in a list of files, folders and archives, and decompresses them. A folder's
// files come in the order of their names, without the hidden ones.
class InputFiles {
 public:
  // A file may unpack to kMaxUnpackedBytes or to kMaxExpansion times its size, whichever is more.
  static constexpr std::uint64_t kMaxUnpackedBytes = 64 << 20;
  static constexpr std::uint64_t kMaxExpansion = 1000;
  // Archives and compressions inside each other.
  static constexpr std::size_t kMaxDepth = 3;

  // Throws if an input does not exist.
  explicit InputFiles(const std::vector<std::filesystem::path>& inputs);
  InputFiles(const InputFiles&) = delete;
  InputFiles& operator=(const InputFiles&) = delete;

  // Goes to the next file; false at the end. After an Error, here or from the source, the next call carries on.
  bool next();
  // The present file, as "folder/archive.7z/member.csa".
  const std::string& name() const { return name_; }
  // Whether it is one of the inputs itself, and was not just found in one.
  bool was_named() const { return files_[next_file_ - 1].was_named && !is_member_; }
  // Its bytes, until the next call of next().
  ByteStream::Source source();

  // How much of the bytes on disk has been read, from 0 to 1.
  double fraction() const;
  bool contains(const std::filesystem::path& path) const;

 private:
  struct File {
    // A string takes a third of the memory of a path, and a year of floodgate is over 100,000 files.
    std::filesystem::path::string_type path;
    std::uint64_t size;
    bool was_named;
  };
  struct Layer {
    std::string name;
    std::unique_ptr<ArchiveReader> reader;
  };

  void add_folder(const std::filesystem::path& folder);
  void open_next_file();
  bool enter_next_member();
  void push_layer();
  std::size_t read_file(char* buffer, std::size_t size);
  std::int64_t seek_file(std::int64_t offset, int origin);

  std::vector<File> files_;
  std::size_t next_file_ = 0;
  std::ifstream file_;
  std::vector<Layer> layers_;
  std::string name_;
  bool is_member_ = false;
  std::uint64_t total_bytes_ = 0;
  std::uint64_t finished_bytes_ = 0;
  std::uint64_t file_offset_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace tokin
