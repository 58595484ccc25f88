#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "book/entry.h"

// YaneuraOu's .db books: text, with each position's SFEN followed by its moves.
namespace tokin::book {

constexpr std::string_view kYaneuraOuHeader = "#YANEURAOU-DB2016 1.00\n";

// A file of up to `most_checked_bytes` is read and checked at once. A larger one is read on another thread, and until
// that is done it is searched as if it were sorted. Move numbers only decide between entries of the same position.
std::unique_ptr<EntrySource> open_yaneuraou(const std::filesystem::path& path, std::uint64_t size,
                                            std::uint64_t most_checked_bytes = kMostCheckedBytes);

void append_yaneuraou(std::string& text, std::string_view sfen, const std::vector<Entry>& entries);

}  // namespace tokin::book
