#include "cli/command_line.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/program_options/parsers.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "io/error.h"
#include "io/text.h"

namespace tokin::cli {

CommandLine::CommandLine(std::string usage, std::string description)
    : usage_(std::move(usage)), description_(std::move(description)), options_("Options", 110, 70) {
  add_options()("help,h", "Show this help.")("json", "Print the result as one JSON object.")(
      "verbose", "Log details to standard error.");
}

void CommandLine::add(const std::string& flag, int& value, int min, int max, const std::string& help) {
  const auto check = [=](int number) {
    if (number < min || number > max) throw Error("--{} is {}, but must be from {} to {}", flag, number, min, max);
  };
  add_options()(flag.c_str(), po::value(&value)->default_value(value)->value_name("N")->notifier(check), help.c_str());
}

void CommandLine::add(const std::string& flag, std::string& value, const std::string& help) {
  add_options()(flag.c_str(), po::value(&value)->default_value(value)->value_name("TEXT"), help.c_str());
}

void CommandLine::add(const std::string& flag, bool& value, const std::string& help) {
  auto* semantic = po::value(&value)->default_value(value, value ? "true" : "false")->implicit_value(true, "true");
  add_options()(flag.c_str(), semantic->value_name("BOOL"), help.c_str());
}

void CommandLine::add(const std::string& flag, std::string& value, std::span<const std::string_view> choices,
                      const std::string& help) {
  const auto store = [=, &value](const std::string& text) { value = choose(flag, text, choices); };
  add_options()(flag.c_str(), po::value<std::string>()->default_value(value)->value_name("NAME")->notifier(store),
                fmt::format("{} One of {}.", help, fmt::join(choices, "|")).c_str());
}

std::string CommandLine::choose(const std::string& flag, const std::string& text,
                                std::span<const std::string_view> choices) {
  std::string choice = boost::to_lower_copy(text);
  if (std::ranges::count(choices, choice) == 0) {
    throw Error("--{} is {}, but must be one of {}", flag, in_quotes(text), fmt::join(choices, "|"));
  }
  return choice;
}

void CommandLine::add_inputs(std::vector<std::string>& inputs, bool is_required) {
  inputs_ = &inputs;
  needs_inputs_ = is_required;
}

bool CommandLine::parse(Arguments arguments) {
  po::options_description all;
  all.add(options_);
  po::positional_options_description positional;
  if (inputs_ != nullptr) {
    all.add_options()("input", po::value(inputs_));
    positional.add("input", -1);
  }
  // No abbreviations: a flag added later would break the scripts that used one.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::command_line_parser parser(std::vector<std::string>(arguments.begin(), arguments.end()));
  po::store(parser.options(all).positional(positional).style(style).run(), values_);
  if (given("help")) {
    std::cout << "Usage: tokin " << usage_ << "\n\n" << description_ << "\n\n" << options_;
    return false;
  }
  po::notify(values_);
  if (needs_inputs_ && inputs_->empty()) throw Error("no input was given; usage: tokin {}", usage_);
  if (given("verbose")) spdlog::set_level(spdlog::level::debug);
  return true;
}

bool CommandLine::given(const std::string& flag) const {
  return values_.count(flag) != 0 && !values_[flag].defaulted();
}

void CommandLine::print(const Json& object, std::string_view text) const {
  if (given("json")) {
    std::cout << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    std::cout << text;
  }
  if (!std::cout.flush()) throw Error("cannot write to standard output");
}

std::string CommandLine::flag_of(std::string_view setting) {
  if (setting == "DNN_Devices") return "device";
  for (const std::string_view prefix : {"DNN_", "UCT_", "USI_"}) {
    if (setting.starts_with(prefix)) setting.remove_prefix(prefix.size());
  }
  std::string flag = boost::to_lower_copy(std::string(setting));
  std::ranges::replace(flag, '_', '-');
  return flag;
}

}  // namespace tokin::cli
