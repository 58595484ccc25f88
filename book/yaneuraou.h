#pragma once

#include <cstdint>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "book/entry.h"

// YaneuraOu's .db books: text, with each position's SFEN followed by its moves.
namespace tokin::book {

constexpr std::string_view kYaneuraOuHeader = "#YANEURAOU-DB2016 1.00\n";
constexpr std::uint64_t kMaxIndexedBytes = 32 << 20;

// A file of up to `max_indexed_bytes`, or one that proves not to be sorted, is read through once for an index of 16
// bytes a position. Any other is searched on disk. Move numbers only decide between entries of the same position.
std::unique_ptr<EntrySource> open_yaneuraou(std::ifstream file, std::uint64_t size,
                                            std::uint64_t max_indexed_bytes = kMaxIndexedBytes);

void append_yaneuraou(std::string& text, std::string_view sfen, const std::vector<Entry>& entries);

}  // namespace tokin::book
