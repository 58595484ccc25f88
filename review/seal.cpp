#include "review/seal.h"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <fstream>
#include <sstream>

#include "engine/formats/kif/kif_writer.h"
#include "io/files.h"

namespace tokin::review {
namespace {

constexpr std::string_view kSealStart = "<!-- Checksums: source ";
constexpr std::string_view kKeyStart = "<!-- Tokin's review of ";
constexpr std::size_t kChecksumDigits = 8;

std::string checksum_of_texts(std::initializer_list<std::string_view> texts) {
  boost::crc_32_type checksum;
  for (const std::string_view text : texts) checksum.process_bytes(text.data(), text.size());
  return fmt::format("{:0{}x}", checksum.checksum(), kChecksumDigits);
}

std::string page_checksum(const ReviewFiles& files, std::string_view page) {
  return checksum_of_texts({path_text(files.page.filename()), page});
}

std::string checksum_line(std::string_view source, std::string_view page, std::string_view kif) {
  return fmt::format("{}{}, page {}, KIF {} -->\n", kSealStart, source, page, kif);
}

std::string key_line(std::uint64_t key) { return fmt::format("{}{:016x} -->\n", kKeyStart, key); }

std::size_t seal_size() { return checksum_line("", "", "").size() + 3 * kChecksumDigits + key_line(0).size(); }

// Spaces, if the file is shorter or cannot be read.
std::string end_of_file(const std::filesystem::path& path, std::size_t size) {
  std::string end(size, ' ');
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return end;
  std::ifstream(path, std::ios::binary).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return end;
}

}  // namespace

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  std::error_code missing;
  if (std::filesystem::is_regular_file(path, missing)) text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Source::Source(std::string_view name, const GameRecord& record)
    : key(record.key()), checksum(checksum_of_texts({name, "\n", to_kif(record)})) {}

std::string seal_for(const Source& source, const ReviewFiles& files, std::string_view page, std::string_view kif) {
  return checksum_line(source.checksum, page_checksum(files, page), checksum_of_texts({kif})) + key_line(source.key);
}

bool is_review_page(const std::filesystem::path& page) {
  return end_of_file(page, key_line(0).size()).starts_with(kKeyStart);
}

bool is_page_of(const std::filesystem::path& page, const GameRecord& record) {
  const std::string line = key_line(record.key());
  return end_of_file(page, line.size()) == line;
}

std::string source_checksum_in(const std::filesystem::path& page) {
  const std::string seal = end_of_file(page, seal_size());
  return seal.starts_with(kSealStart) ? seal.substr(kSealStart.size(), kChecksumDigits) : "";
}

bool is_untouched_review(const ReviewFiles& files, const Source& source) {
  if (source_checksum_in(files.page) != source.checksum) return false;
  const std::string sealed = contents_of(files.page);
  if (sealed.size() < seal_size()) return false;
  const std::string_view page = std::string_view(sealed).substr(0, sealed.size() - seal_size());
  std::string seal = sealed.substr(page.size());
  const std::string expected = seal_for(source, files, page, contents_of(files.kif));
  if (!std::filesystem::exists(files.kif)) {
    const std::size_t kif_checksum = expected.find(" -->") - kChecksumDigits;
    seal.replace(kif_checksum, kChecksumDigits, expected, kif_checksum, kChecksumDigits);
  }
  return seal == expected;
}

std::string sealed_index(std::string_view page) {
  return fmt::format("{}<!-- Tokin's index, checksum {} -->\n", page, checksum_of_texts({page}));
}

bool is_sealed_index(std::string_view contents) {
  const std::size_t seal = sealed_index("").size();
  return contents.size() >= seal && contents == sealed_index(contents.substr(0, contents.size() - seal));
}

}  // namespace tokin::review
