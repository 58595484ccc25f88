#include "usi/options.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>

#include "io/error.h"
#include "io/text.h"

namespace tokin::usi {
namespace {

using Choices = std::span<const std::string_view>;

DescribedOption describe_one(const std::string& name, int value, int min, int max, const char* help) {
  return {{name, "spin", std::to_string(value), min, max}, help};
}
DescribedOption describe_one(const std::string& name, bool value, const char* help) {
  return {{name, "check", value ? "true" : "false"}, help};
}
DescribedOption describe_one(const std::string& name, const std::string& value, const char* help) {
  const bool is_file = name.ends_with("_File") || name.ends_with("_Model");
  return {{name, is_file ? "filename" : "string", value}, help};
}
DescribedOption describe_one(const std::string& name, const std::string& value, Choices choices, const char* help) {
  return {{.name = name, .type = "combo", .default_value = value, .choices = {choices.begin(), choices.end()}}, help};
}

void read_option_value(const std::string& text, int& value, int min, int max, const char* /*help*/) {
  const auto number = parse_integer<int>(text);
  if (!number || *number < min || *number > max) throw Error("a whole number from {} to {}", min, max);
  value = *number;
}
void read_option_value(const std::string& text, bool& value, const char* /*help*/) {
  const std::optional<bool> flag = parse_check_value(text);
  if (!flag) throw Error("true or false");
  value = *flag;
}
void read_option_value(const std::string& text, std::string& value, const char* /*help*/) { value = text; }
void read_option_value(const std::string& text, std::string& value, Choices choices, const char* /*help*/) {
  const auto choice = std::ranges::find_if(choices, [&](std::string_view word) { return boost::iequals(word, text); });
  if (choice == choices.end()) throw Error("one of {}", fmt::join(choices, ", "));
  value = *choice;
}

}  // namespace

std::vector<DescribedOption> describe(player::Options options) {
  std::vector<DescribedOption> all;
  options.declare([&](const auto&... declaration) { all.push_back(describe_one(declaration...)); });
  return all;
}

std::optional<std::string> value_of(const player::Options& options, std::string_view name) {
  for (const DescribedOption& described : describe(options)) {
    if (boost::iequals(described.option.name, name)) return described.option.default_value;
  }
  return std::nullopt;
}

void set_option(player::Options& options, const SetOption& setting) {
  const std::string text = setting.value.value_or("");
  bool exists = false;
  options.declare([&](std::string_view name, auto& value, const auto&... rest) {
    if (!boost::iequals(name, setting.name)) return;
    exists = true;
    try {
      read_option_value(text, value, rest...);
    } catch (const Error& wanted) {
      throw Error("{} must be {}, not {}", name, wanted.what(), in_quotes(text));
    }
  });
  if (!exists) throw Error("there is no option {}", in_quotes(setting.name));
}

}  // namespace tokin::usi
