#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>

namespace tokin {

// Puts the JSON in place of the page's /* data */. Users' text in it can close no tag.
inline std::string page_with_data(std::string page, const std::string& json) {
  boost::replace_first(page, "/* data */", boost::replace_all_copy(json, "<", "\\u003c"));
  return page;
}

}  // namespace tokin
