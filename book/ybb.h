#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "book/entry.h"

// YaneuraOu's binary .ybb books: an index that is sorted by packed position, and then the moves.
namespace tokin::book {

// A version follows it.
constexpr std::string_view kYbbSignature = "YANE-BINBOOK-";

// Searches the file on disk. The format has no counts and no replies.
std::unique_ptr<EntrySource> open_ybb(const std::filesystem::path& path, std::uint64_t size);

}  // namespace tokin::book
