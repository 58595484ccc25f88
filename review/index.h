#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace tokin::review {

// Lists all the folder's reviews in index.html, if there are several or there is an index already, and returns its
// path. It replaces only an untouched index: beside any other file of that name it is index-2.html. `language` is as
// for review_page().
std::optional<std::filesystem::path> write_index(const std::filesystem::path& folder, std::string_view language);

}  // namespace tokin::review
