#include "io/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <utility>

#include "io/encoding.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin {
namespace {

// Japanese GUIs send names in Shift_JIS, but the file system's are UTF-8. A file that really has those bytes for a
// name, as after unpacking an old archive on Linux, is still found.
std::string file_name_of(std::string_view bytes) {
  std::string given(bytes);
  std::string decoded = to_utf8(bytes);
  if (decoded == given) return decoded;
  // A file that is yet to be written goes by the nearest of its folders that exists.
  std::error_code ignored;
  for (std::filesystem::path raw = given, path = decoded; raw != path && raw.has_relative_path();
       raw = raw.parent_path(), path = path.parent_path()) {
    if (std::filesystem::exists(raw, ignored)) return given;
    if (std::filesystem::exists(path, ignored)) break;
  }
  return decoded;
}

}  // namespace

Setting::Setting(std::string_view name, int& value, int min, int max, std::string_view help)
    : name_(name), help_(help), kind_(Kind::kNumber), variable_(&value), min_(min), max_(max) {}

Setting::Setting(std::string_view name, bool& value, std::string_view help)
    : name_(name), help_(help), kind_(Kind::kCheck), variable_(&value) {}

Setting::Setting(std::string_view name, std::string& value, std::span<const std::string_view> choices,
                 std::string_view help)
    : name_(name), help_(help), kind_(Kind::kChoice), variable_(&value), choices_(choices) {}

Setting::Setting(std::string_view name, std::string& value, std::string_view help)
    : name_(name),
      help_(help),
      kind_(name.ends_with("_File") || name.ends_with("_Model") ? Kind::kFile : Kind::kText),
      variable_(&value) {}

std::string Setting::value() const {
  return std::visit([](const auto* variable) { return fmt::format("{}", *variable); }, variable_);
}

void Setting::set(std::string_view text, std::string_view typed_name) const {
  const auto refusal = [&](const std::string& wanted) {
    return Error("{} must be {}, not {}", typed_name.empty() ? name_ : typed_name, wanted, in_quotes(text));
  };
  if (kind_ == Kind::kNumber) {
    const std::optional<int> number = parse_integer<int>(text);
    if (!number || *number < min_ || *number > max_)
      throw refusal(fmt::format("a whole number from {} to {}", min_, max_));
    *std::get<int*>(variable_) = *number;
  } else if (kind_ == Kind::kCheck) {
    const std::optional<bool> flag = parse_check_value(text);
    if (!flag) throw refusal("true or false");
    *std::get<bool*>(variable_) = *flag;
  } else if (kind_ == Kind::kChoice) {
    const auto choice =
        std::ranges::find_if(choices_, [&](std::string_view word) { return boost::iequals(word, text); });
    if (choice == choices_.end()) throw refusal(fmt::format("one of {}", fmt::join(choices_, ", ")));
    *std::get<std::string*>(variable_) = *choice;
  } else {
    *std::get<std::string*>(variable_) = kind_ == Kind::kFile ? file_name_of(text) : std::string(text);
  }
}

std::optional<Setting> find_setting(std::span<const Setting> settings, std::string_view name) {
  const auto found =
      std::ranges::find_if(settings, [&](const Setting& setting) { return boost::iequals(setting.name(), name); });
  return found == settings.end() ? std::nullopt : std::optional(*found);
}

std::optional<bool> parse_check_value(std::string_view text) {
  for (const auto& [yes, no] : {std::pair("true", "false"), {"1", "0"}, {"on", "off"}, {"yes", "no"}}) {
    if (boost::iequals(text, yes)) return true;
    if (boost::iequals(text, no)) return false;
  }
  return std::nullopt;
}

}  // namespace tokin
