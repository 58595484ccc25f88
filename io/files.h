#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokin {

// The path in UTF-8, for messages.
std::string path_text(const std::filesystem::path& path);

// The last extension of a file name, in lower case and without the dot.
std::string extension_of(std::string_view name);

// In binary mode. The Error names the file and the cause.
std::ifstream open_file(const std::filesystem::path& path);

// Makes it and the folders above it, where they are missing. The Error names it and the cause.
std::filesystem::path made_folder(std::filesystem::path path);

// As much as the stream has, up to `size`.
std::size_t read_some(std::istream& stream, char* buffer, std::size_t size);

// Hands out the bytes of a source as lines or as pieces of a given size. A piece is valid until the next call.
class ByteStream {
 public:
  static constexpr std::size_t kMaxLineBytes = 1 << 20;

  // Fills the start of the buffer and returns how much of it; 0 at the end.
  using Source = std::function<std::size_t(char* buffer, std::size_t size)>;

  explicit ByteStream(Source source) : source_(std::move(source)) {}
  // Reads on from the stream's present place, `chunk` bytes at a time.
  explicit ByteStream(std::istream& stream, std::size_t chunk = kChunk);

  // peek() and read() give fewer bytes only at the end.
  std::string_view peek(std::size_t size) {
    while (end_ - begin_ < size && fill()) continue;
    return {buffer_.data() + begin_, std::min(size, end_ - begin_)};
  }
  // As peek(), but an Error from the source waits until the bytes before it have been read.
  std::string_view peek_before_damage(std::size_t size);
  // The same, for the bytes that begin `start` bytes ahead.
  std::string_view peek_at(std::size_t start, std::size_t size) {
    if (start + size <= end_ - begin_) return {buffer_.data() + begin_ + start, size};
    const std::string_view bytes = peek_before_damage(start + size);
    return bytes.substr(std::min(start, bytes.size()));
  }
  std::string_view read(std::size_t size) {
    const std::string_view bytes = peek(size);
    begin_ += bytes.size();
    return bytes;
  }
  // The next line, which ends in LF, CRLF or CR, trimmed; empty at the end. Throws if it is longer than kMaxLineBytes.
  std::optional<std::string_view> read_line();
  // Whether read_line() threw because of the line's length. skip_long_line() then goes on to the next line.
  bool is_at_long_line() const { return is_at_long_line_; }
  void skip_long_line();

  // How many bytes and lines have been read.
  std::uint64_t offset() const { return discarded_ + begin_; }
  std::uint64_t line_number() const { return line_number_; }

 private:
  static constexpr std::size_t kChunk = 1 << 16;

  bool fill();
  std::string_view read_with_line_end(std::size_t length);

  Source source_;
  std::size_t chunk_ = kChunk;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t discarded_ = 0;
  std::uint64_t line_number_ = 0;
  bool is_at_long_line_ = false;
};

// Calls read() for each line of a text file, trimmed, but for blank ones and those that begin with #. An Error, from
// read() too, names the file and the line.
void read_list(const std::filesystem::path& path,
               const std::function<void(std::string_view line, std::uint64_t number)>& read);

}  // namespace tokin
