#include "cli/command_line.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/program_options/parsers.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "io/error.h"

namespace tokin::cli {

CommandLine::CommandLine(std::string usage, std::string description)
    : usage_(std::move(usage)), description_(std::move(description)), options_("Options", 110, 70) {
  add_options()("help,h", "Show this help.")("json", "Print the result as one JSON object.")(
      "verbose", "Log details to standard error.");
}

void CommandLine::add_flag(const std::string& flag, const Setting& setting) {
  auto* const value = po::value<std::string>()->default_value(setting.value());
  value->notifier([=](const std::string& text) { setting.set(text, "--" + flag); })->value_name("TEXT");
  std::string help = setting.help();
  if (setting.kind() == Setting::Kind::kNumber) value->value_name("N");
  if (setting.kind() == Setting::Kind::kCheck) value->value_name("BOOL")->implicit_value("true");
  if (setting.kind() == Setting::Kind::kChoice) {
    value->value_name("NAME");
    help += fmt::format(" One of {}.", fmt::join(setting.choices(), "|"));
  }
  add_options()(flag.c_str(), value, help.c_str());
}

std::string CommandLine::choose(const std::string& flag, const std::string& text,
                                std::span<const std::string_view> choices) {
  std::string choice;
  Setting("--" + flag, choice, choices, "").set(text);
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
