#include "io/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>

#include "io/encoding.h"
#include "io/error.h"

namespace tokin {
namespace {

constexpr std::size_t kArchiveBlockBytes = 1 << 16;

// ARCHIVE_WARN means that libarchive lacks the code and would start an external program instead.
void require_built_in(int status, std::string_view what) {
  if (status != ARCHIVE_OK) throw Error("this system's libarchive was built without {}", what);
}

std::string_view archive_cause(archive* handle) {
  const char* cause = archive_error_string(handle);
  return cause != nullptr ? cause : "no cause given";
}

// libarchive converts the names of members to the locale's encoding, and loses those that do not fit.
int read_header_in_utf8(archive* handle, archive_entry** entry) {
#ifdef __linux__
  static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto previous = uselocale(utf8);
  const int status = archive_read_next_header(handle, entry);
  uselocale(previous);
  return status;
#elif defined(_WIN32)
  const int status = archive_read_next_header(handle, entry);
  if ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && archive_entry_pathname(*entry) == nullptr) {
    const wchar_t* name = archive_entry_pathname_w(*entry);
    if (name != nullptr) archive_entry_set_pathname(*entry, path_text(name).c_str());
  }
  return status;
#else
  return archive_read_next_header(handle, entry);
#endif
}

}  // namespace

bool is_compressed(std::string_view name) {
  const std::string extension = extension_of(name);
  return extension == "xz" || extension == "zst" || extension == "zstd" || extension == "gz";
}

std::string_view without_compression(std::string_view name) {
  return is_compressed(name) ? name.substr(0, name.rfind('.')) : name;
}

bool is_archive(std::string_view name) {
  const std::string extension = extension_of(without_compression(name));
  return extension == "7z" || extension == "zip" || extension == "tar" || extension == "tgz" || extension == "txz";
}

ArchiveReader::ArchiveReader(std::string_view name, ByteStream::Source source, Seek seek)
    : is_archive_(is_archive(name)),
      source_(std::move(source)),
      seek_(std::move(seek)),
      block_(kArchiveBlockBytes, '\0'),
      archive_(nullptr, archive_read_free) {}

void ArchiveReader::open() {
  archive_.reset(archive_read_new());
  archive* handle = archive_.get();
  is_lost_ = true;
  require_built_in(archive_read_support_filter_xz(handle), "xz");
  require_built_in(archive_read_support_filter_zstd(handle), "zstd");
  require_built_in(archive_read_support_filter_gzip(handle), "gzip");
  is_lost_ = false;
  archive_read_support_format_empty(handle);
  if (is_archive_) {
    archive_read_support_format_tar(handle);
    archive_read_support_format_7zip(handle);
    archive_read_support_format_zip(handle);
    // Otherwise two blocks of zeros end a tar, even if they are damage or more members follow.
    archive_read_set_format_option(handle, "tar", "read_concatenated_archives", "1");
  } else {
    archive_read_support_format_raw(handle);
  }
  archive_read_set_callback_data(handle, this);
  archive_read_set_read_callback(handle, [](archive*, void* data, const void** block) -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(data);
    try {
      *block = self.block_.data();
      const auto size = static_cast<la_ssize_t>(self.source_(self.block_.data(), self.block_.size()));
      self.offset_ += size;
      if (size > 0) self.last_block_ = std::string_view(self.block_).substr(0, size);
      return size;
    } catch (const std::exception& error) {
      self.source_error_ = error.what();
      return ARCHIVE_FATAL;
    }
  });
  if (seek_) {
    archive_read_set_seek_callback(handle, [](archive*, void* data, la_int64_t offset, int origin) -> la_int64_t {
      auto& self = *static_cast<ArchiveReader*>(data);
      const std::int64_t place = self.seek_(offset, origin);
      return place < 0 ? ARCHIVE_FATAL : self.offset_ = place;
    });
  }
  if (archive_read_open1(handle) != ARCHIVE_OK) fail(ARCHIVE_FATAL);
}

std::optional<std::string> ArchiveReader::next_member() {
  if (!archive_) open();
  while (!is_lost_) {
    archive_entry* entry = nullptr;
    const int status = read_header_in_utf8(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) {
      check_end();
      break;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail(ARCHIVE_FATAL);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
    const char* name = archive_entry_pathname(entry);
    return name != nullptr ? to_utf8(name) : "?";  // Japanese Windows writes the names in a zip in Shift_JIS.
  }
  return std::nullopt;
}

std::size_t ArchiveReader::read(char* buffer, std::size_t size) {
  const la_ssize_t result = archive_read_data(archive_.get(), buffer, size);
  if (result < 0) fail(result);
  return static_cast<std::size_t>(result);
}

// libarchive reports a normal end in two cases where bytes are missing or unread.
void ArchiveReader::check_end() {
  is_lost_ = true;
  archive* handle = archive_.get();
  const bool is_tar = (archive_format(handle) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  // A tar ends in blocks of zeros, which are missing if it was cut between two members.
  if (is_tar && archive_filter_bytes(handle, 0) == archive_read_header_position(handle)) {
    throw Error("the archive is cut short before byte {}", offset_);
  }
  // Decompression stops at bytes that do not begin another compressed stream.
  if (archive_filter_count(handle) == 1 || (is_archive_ && !is_tar)) return;
  const std::int64_t used = archive_filter_bytes(handle, -1);
  const auto is_padding = [](std::string_view bytes) {
    return bytes.find_first_not_of('\0') == std::string_view::npos;
  };
  const auto unused = static_cast<std::size_t>(std::max<std::int64_t>(0, offset_ - used));
  bool is_whole = is_padding(last_block_.substr(last_block_.size() - std::min(unused, last_block_.size())));
  while (const std::size_t size = is_whole ? source_(block_.data(), block_.size()) : 0) {
    is_whole = is_padding({block_.data(), size});
  }
  if (!is_whole) throw Error("the compressed file is damaged at byte {}", used);
}

void ArchiveReader::fail(std::int64_t status) {
  is_lost_ = is_lost_ || status == ARCHIVE_FATAL || !is_archive_;
  if (!source_error_.empty()) throw Error("{}", source_error_);
  throw Error("the {} is damaged or cut short before byte {} ({})", is_archive_ ? "archive" : "compressed file",
              offset_, archive_cause(archive_.get()));
}

Compressor::Compressor(std::string_view name, std::ostream& out) : archive_(archive_write_new(), archive_write_free) {
  archive* handle = archive_.get();
  const std::string extension = extension_of(name);
  const auto add_filter = extension == "xz"   ? archive_write_add_filter_xz
                          : extension == "gz" ? archive_write_add_filter_gzip
                                              : archive_write_add_filter_zstd;
  require_built_in(add_filter(handle), extension);
  // The same games always give the same bytes.
  if (extension == "gz") check(archive_write_set_filter_option(handle, "gzip", "timestamp", nullptr));
  check(archive_write_set_format_raw(handle));
  check(archive_write_set_bytes_per_block(handle, 0));
  // The stream keeps its own failure, for its owner to report.
  const auto write_block = [](archive*, void* data, const void* block, std::size_t size) {
    static_cast<std::ostream*>(data)->write(static_cast<const char*>(block), static_cast<std::streamsize>(size));
    return static_cast<la_ssize_t>(size);
  };
  check(archive_write_open(handle, &out, nullptr, write_block, nullptr));
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_header(handle, entry.get()));
}

void Compressor::write(std::string_view bytes) {
  if (!bytes.empty()) check(archive_write_data(archive_.get(), bytes.data(), bytes.size()));
}

void Compressor::finish() { check(archive_write_close(archive_.get())); }

void Compressor::check(std::int64_t status) const {
  if (status < 0) throw Error("cannot compress: {}", archive_cause(archive_.get()));
}

}  // namespace tokin
