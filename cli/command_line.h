#pragma once

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/variables_map.hpp>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/settings.h"

namespace tokin::cli {

namespace po = boost::program_options;

// What follows the subcommand's name.
using Arguments = std::span<const std::string>;
using Json = nlohmann::ordered_json;

// The flags of one subcommand, with --help, --json and --verbose built in. A variable's present value is its default.
class CommandLine {
 public:
  CommandLine(std::string usage, std::string description);

  // Takes what follows the name in one of Setting's constructors. A bare flag of a bool means true.
  template <class Value, class... Rest>
  void add(const std::string& flag, Value& value, const Rest&... rest) {
    add_flag(flag, Setting(flag, value, rest...));
  }
  // For flags of other types, repeated flags and required ones.
  po::options_description_easy_init add_options() { return options_.add_options(); }
  // The arguments without a flag.
  void add_inputs(std::vector<std::string>& inputs, bool is_required = true);

  // One flag for each setting that the struct declares: C_init becomes --c-init, DNN_Model --model.
  template <class Settings>
  void add_settings(Settings& settings, std::initializer_list<std::string_view> except = {}) {
    for (const Setting& setting : settings_of(settings)) {
      if (std::ranges::count(except, setting.name()) == 0) add_flag(flag_of(setting.name()), setting);
    }
  }

  // False if it printed the help instead. Throws on a wrong argument.
  bool parse(Arguments arguments);
  // Whether the user gave the flag.
  bool given(const std::string& flag) const;

  // Writes the result to standard output: the object under --json, otherwise the text.
  void print(const Json& object, std::string_view text) const;

  static std::string flag_of(std::string_view setting);
  // The choice that `text` names in any letter case. Throws if there is none.
  static std::string choose(const std::string& flag, const std::string& text,
                            std::span<const std::string_view> choices);

 private:
  void add_flag(const std::string& flag, const Setting& setting);

  std::string usage_;
  std::string description_;
  po::options_description options_;
  std::vector<std::string>* inputs_ = nullptr;
  bool needs_inputs_ = false;
  po::variables_map values_;
};

}  // namespace tokin::cli
