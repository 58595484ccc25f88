#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Settings by name, for USI options, flags, Python and .ini files alike. A struct of settings has a member
// declare(visit), which calls visit() once for each, with the arguments of one of Setting's constructors.
namespace tokin {

// A variable with its name and the values that it may take. The variable must outlive it.
class Setting {
 public:
  enum class Kind : std::uint8_t { kNumber, kCheck, kChoice, kText, kFile };

  Setting(std::string_view name, int& value, int min, int max, std::string_view help);
  Setting(std::string_view name, bool& value, std::string_view help);
  Setting(std::string_view name, std::string& value, std::span<const std::string_view> choices, std::string_view help);
  // A file if the name ends in _File or _Model.
  Setting(std::string_view name, std::string& value, std::string_view help);

  const std::string& name() const { return name_; }
  const std::string& help() const { return help_; }
  Kind kind() const { return kind_; }
  int min() const { return min_; }
  int max() const { return max_; }
  std::span<const std::string_view> choices() const { return choices_; }

  // As set() reads it.
  std::string value() const;
  // Words are read in any letter case, and a file's name in UTF-8 or Shift_JIS. A wrong value changes nothing, and
  // throws an Error that calls the setting by its name, or by `typed_name` if the user wrote another.
  void set(std::string_view text, std::string_view typed_name = {}) const;

 private:
  std::string name_;
  std::string help_;
  Kind kind_;
  std::variant<int*, bool*, std::string*> variable_;
  int min_ = 0;
  int max_ = 0;
  std::span<const std::string_view> choices_;
};

// All that the structs declare, in order.
template <class... Structs>
std::vector<Setting> settings_of(Structs&... structs) {
  std::vector<Setting> settings;
  (structs.declare([&](auto&&... declaration) { settings.emplace_back(declaration...); }), ...);
  return settings;
}

// By its name in any letter case.
std::optional<Setting> find_setting(std::span<const Setting> settings, std::string_view name);

// true or false, 1 or 0, on or off, yes or no, in any letter case.
std::optional<bool> parse_check_value(std::string_view text);

}  // namespace tokin
