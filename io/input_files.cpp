#include "io/input_files.h"

#include <algorithm>
#include <cstdio>

#include "io/error.h"

namespace tokin {
namespace {

// Such as the ._NAME that macOS puts beside each file.
bool is_hidden_member(std::string_view name) { return name.substr(name.find_last_of("/\\") + 1).starts_with('.'); }

// 0 for a pipe.
std::uint64_t size_on_disk(const std::filesystem::path& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

}  // namespace

InputFiles::InputFiles(const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code error;
    const auto status = std::filesystem::status(input, error);
    if (error) throw Error("cannot open {}: {}", path_text(input), error.message());
    if (std::filesystem::is_directory(status)) {
      add_folder(input);
    } else {
      files_.push_back({input.native(), size_on_disk(input), true});
    }
  }
  for (const File& file : files_) total_bytes_ += file.size;
}

void InputFiles::add_folder(const std::filesystem::path& folder) {
  const auto first = std::ssize(files_);
  try {
    for (std::filesystem::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      std::error_code ignored;
      if (entry->path().filename().native().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file(ignored)) {
        files_.push_back({entry->path().native(), size_on_disk(entry->path()), false});
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error("cannot list all of {}: {}", path_text(folder), error.code().message());
  }
  std::ranges::sort(files_.begin() + first, files_.end(), {}, &File::path);
}

bool InputFiles::next() {
  while (true) {
    if (!layers_.empty()) {
      if (!enter_next_member()) continue;
    } else if (next_file_ < files_.size()) {
      open_next_file();
    } else {
      return false;
    }
    const bool is_unpacked = !layers_.empty() && layers_.back().name == name_;
    if (is_unpacked || !(is_archive(name_) || is_compressed(name_))) return true;
    push_layer();
  }
}

void InputFiles::open_next_file() {
  if (next_file_ > 0) finished_bytes_ += files_[next_file_ - 1].size;
  const std::filesystem::path path = files_[next_file_++].path;
  name_ = path_text(path);
  is_member_ = false;
  file_offset_ = unpacked_bytes_ = 0;
  file_ = open_file(path);
}

bool InputFiles::enter_next_member() {
  const Layer& layer = layers_.back();
  name_ = layer.name;
  const auto member = layer.reader->is_lost() ? std::nullopt : layer.reader->next_member();
  if (!member) {
    layers_.pop_back();
    return false;
  }
  if (!is_archive(layer.name)) return true;
  name_ += '/' + *member;
  is_member_ = true;
  return !is_hidden_member(name_);
}

void InputFiles::push_layer() {
  if (layers_.size() == kMaxDepth) throw Error("archives are nested more than {} deep", kMaxDepth);
  if (!layers_.empty() && extension_of(name_) == "7z") {
    throw Error("a 7z archive cannot be read inside another archive; unpack the outer one");
  }
  ArchiveReader::Seek seek;
  if (layers_.empty()) seek = [this](std::int64_t offset, int origin) { return seek_file(offset, origin); };
  auto reader = std::make_unique<ArchiveReader>(name_, source(), std::move(seek));
  layers_.push_back({name_, std::move(reader)});
}

ByteStream::Source InputFiles::source() {
  if (layers_.empty()) return [this](char* buffer, std::size_t size) { return read_file(buffer, size); };
  return [this, reader = layers_.back().reader.get()](char* buffer, std::size_t size) {
    const std::size_t count = reader->read(buffer, size);
    unpacked_bytes_ += count;
    const std::uint64_t packed_bytes = std::max(files_[next_file_ - 1].size, file_offset_);
    if (unpacked_bytes_ > std::max(kMaxUnpackedBytes, kMaxExpansion * packed_bytes)) {
      for (const Layer& layer : layers_) layer.reader->abandon();
      throw Error("the file unpacks to more than {} times its size; unpack it first if that is right", kMaxExpansion);
    }
    return count;
  };
}

std::size_t InputFiles::read_file(char* buffer, std::size_t size) {
  const std::size_t count = read_some(file_, buffer, size);
  file_offset_ += count;
  return count;
}

std::int64_t InputFiles::seek_file(std::int64_t offset, int origin) {
  file_.clear();
  file_.seekg(offset, origin == SEEK_SET ? std::ios::beg : origin == SEEK_CUR ? std::ios::cur : std::ios::end);
  const std::int64_t place = file_.tellg();
  if (place >= 0) file_offset_ = place;
  return place;
}

double InputFiles::fraction() const {
  if (total_bytes_ == 0) return 0;
  return std::min(1.0, static_cast<double>(finished_bytes_ + file_offset_) / static_cast<double>(total_bytes_));
}

bool InputFiles::contains(const std::filesystem::path& path) const {
  std::error_code ignored;
  const auto is_same = [&](const File& file) { return std::filesystem::equivalent(file.path, path, ignored); };
  return std::filesystem::exists(path, ignored) && std::ranges::any_of(files_, is_same);
}

}  // namespace tokin
