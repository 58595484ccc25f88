#include "io/settings.h"

#include <array>

#include "tests/support/errors.h"

namespace tokin {
namespace {

struct Oven {
  static constexpr std::array<std::string_view, 2> kModes = {"Bake", "Grill"};

  int degrees = 180;
  bool has_fan = false;
  std::string mode = "Bake";
  std::string file;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Degrees", degrees, -5, 250, "");
    visit("Fan", has_fan, "");
    visit("Mode", mode, kModes, "");
    visit("Recipe_File", file, "");
  }

  void set(std::string_view name, std::string_view value) {
    const std::optional<Setting> setting = find_setting(settings_of(*this), name);
    if (!setting) throw Error("no such setting");
    setting->set(value);
  }
};

TEST(Settings, NamesAndWordsAreReadInAnyLetterCase) {
  Oven oven;
  oven.set("DEGREES", "-5");
  oven.set("fan", "TRUE");
  oven.set("mode", "grill");
  EXPECT_EQ(oven.degrees, -5);
  EXPECT_TRUE(oven.has_fan);
  for (const char* word : {"true", "1", "On", "yes"}) EXPECT_EQ(parse_check_value(word), true) << word;
  for (const char* word : {"false", "0", "OFF", "no"}) EXPECT_EQ(parse_check_value(word), false) << word;
  EXPECT_EQ(oven.mode, "Grill");
}

TEST(Settings, AWrongValueIsExplainedAndChangesNothing) {
  Oven oven;
  for (const char* value : {"251", "-6", "", "1.5", "99999999999"})
    EXPECT_ERROR(oven.set("degrees", value), "Degrees must be a whole number from -5 to 250, not '");
  EXPECT_ERROR(oven.set("Fan", "2"), "Fan must be true or false, not '2'");
  EXPECT_ERROR(oven.set("Mode", "Boil"), "Mode must be one of Bake, Grill, not 'Boil'");
  EXPECT_ERROR(oven.set("Degree", "1"), "no such setting");
  std::vector<std::string> values;
  for (const Setting& setting : settings_of(oven)) values.push_back(setting.value());
  EXPECT_THAT(values, testing::ElementsAre("180", "false", "Bake", ""));
}

TEST(Settings, AFileNameInShiftJisIsDecoded) {
  Oven oven;
  // The second byte of 表 is a backslash.
  oven.set("Recipe_File", "\x95\x5C/\x92\xE8\x90\xD5.db");
  EXPECT_EQ(oven.file, "表/定跡.db");
  oven.set("Recipe_File", "表/定跡.db");
  EXPECT_EQ(oven.file, "表/定跡.db");
}

}  // namespace
}  // namespace tokin
