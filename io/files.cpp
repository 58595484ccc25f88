#include "io/files.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cerrno>
#include <system_error>

#include "io/error.h"
#include "io/text.h"

namespace tokin {

std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

std::string extension_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./\\");
  if (dot == std::string_view::npos || name[dot] != '.') return {};
  return boost::to_lower_copy(std::string(name.substr(dot + 1)));
}

std::ifstream open_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw Error("cannot open {}: it is a folder", path_text(path));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot open {}: {}", path_text(path), std::generic_category().message(errno));
  return file;
}

std::filesystem::path made_folder(std::filesystem::path path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot make the folder {}: {}", path_text(path), error.message());
  return path;
}

std::size_t read_some(std::istream& stream, char* buffer, std::size_t size) {
  if (stream.read(buffer, static_cast<std::streamsize>(size)).bad()) throw Error("the file cannot be read");
  return static_cast<std::size_t>(stream.gcount());
}

ByteStream::ByteStream(std::istream& stream, std::size_t chunk)
    : source_([&stream](char* buffer, std::size_t size) { return read_some(stream, buffer, size); }), chunk_(chunk) {}

bool ByteStream::fill() {
  if (begin_ > 0) std::copy(buffer_.data() + begin_, buffer_.data() + end_, buffer_.data());
  discarded_ += begin_;
  end_ -= begin_;
  begin_ = 0;
  buffer_.resize(std::max(buffer_.size(), end_ + chunk_));
  const std::size_t size = source_(buffer_.data() + end_, chunk_);
  end_ += size;
  return size > 0;
}

std::string_view ByteStream::peek_before_damage(std::size_t size) {
  try {
    return peek(size);
  } catch (const Error& error) {
    source_ = [error](char*, std::size_t) -> std::size_t { throw Error("{}", error.what()); };
    return peek(end_ - begin_);
  }
}

std::string_view ByteStream::read_with_line_end(std::size_t length) {
  return read(length + (peek_before_damage(length + 2).substr(length) == "\r\n" ? 2 : 1));
}

void ByteStream::skip_long_line() {
  is_at_long_line_ = false;
  for (std::string_view bytes = peek(chunk_); !bytes.empty(); bytes = peek(chunk_)) {
    const std::size_t length = std::min(bytes.find('\n'), bytes.find('\r'));
    if (length != std::string_view::npos) {
      read_with_line_end(length);
      return;
    }
    begin_ += bytes.size();
  }
}

std::optional<std::string_view> ByteStream::read_line() {
  const auto is_line_end = [](char letter) { return letter == '\n' || letter == '\r'; };
  std::size_t length = 0;
  do {
    const char* held = buffer_.data() + begin_;
    length = std::find_if(held + length, held + (end_ - begin_), is_line_end) - held;
  } while (length == end_ - begin_ && length <= kMaxLineBytes && fill());
  if (begin_ == end_) return std::nullopt;
  ++line_number_;
  is_at_long_line_ = length > kMaxLineBytes;
  if (is_at_long_line_) throw Error("the line is longer than {} bytes", kMaxLineBytes);
  const std::string_view line = read_with_line_end(length);
  if (line_number_ == 1 && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))) {
    throw Error("the text is UTF-16; save it as UTF-8");
  }
  return trimmed(line);
}

void read_list(const std::filesystem::path& path,
               const std::function<void(std::string_view line, std::uint64_t number)>& read) {
  std::ifstream file = open_file(path);
  ByteStream stream(file);
  try {
    while (const auto line = stream.read_line()) {
      if (!line->empty() && !line->starts_with('#')) read(*line, stream.line_number());
    }
  } catch (const Error& error) {
    throw Error("{}: line {}: {}", path_text(path), stream.line_number(), error.what());
  }
}

}  // namespace tokin
