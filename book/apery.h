#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "book/entry.h"

// Apery's .bin books: entries of 16 bytes, sorted by a hash of the position.
namespace tokin::book {

std::uint64_t apery_key(const Position& position);

// Searches the file on disk.
std::unique_ptr<EntrySource> open_apery(const std::filesystem::path& path, std::uint64_t size,
                                        std::uint64_t most_checked_bytes = kMostCheckedBytes);

// The entries must be best first. Counts are scaled down to fit 16 bits.
void append_apery(std::string& bytes, std::uint64_t key, const std::vector<Entry>& entries);

}  // namespace tokin::book
