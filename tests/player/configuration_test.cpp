#include "player/configuration.h"

#include "tests/support/errors.h"
#include "tests/support/scratch_folder.h"

namespace tokin::player {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::map<std::string, std::string> values_of(Options options) {
  std::map<std::string, std::string> values;
  for (const Setting& setting : settings_of(options)) values[setting.name()] = setting.value();
  return values;
}

class ModelIni : public testing::Test {
 protected:
  Options with_ini(std::string_view text) {
    configuration.choose("DNN_Model", folder.write("net.onnx.ini", text).replace_extension().string());
    messages.clear();
    configuration.read_model_settings([this](const Message& message) { messages.push_back(message.text); });
    return configuration.options();
  }

  test::ScratchFolder folder;
  Configuration configuration;
  std::vector<std::string> messages;
};

TEST_F(ModelIni, SetsConstantsOfTheSearchAndTheScoreAndNothingElse) {
  Options plain = with_ini("");
  std::string text;
  for (const Setting& setting : settings_of(plain)) {
    std::string other = "other";
    if (setting.kind() == Setting::Kind::kNumber)
      other = std::to_string(setting.value() == std::to_string(setting.max()) ? setting.min() : setting.max());
    if (setting.kind() == Setting::Kind::kCheck) other = setting.value() == "true" ? "false" : "true";
    if (setting.kind() == Setting::Kind::kChoice) other = setting.choices().back();
    text += setting.name() + "=" + other + "\n";
  }
  const Options changed = with_ini(text);
  EXPECT_EQ(changed.search.c_init, 1000);
  EXPECT_EQ(changed.play.eval_coef, 10'000);
  EXPECT_FALSE(changed.resources.root_mate_search);
  EXPECT_EQ(changed.search.draw_ply, plain.search.draw_ply);
  EXPECT_THAT(messages, testing::Contains(HasSubstr("DNN_Runtime_File is ignored")));
  plain.search = changed.search;
  plain.play.eval_coef = changed.play.eval_coef;
  plain.resources.root_mate_search = false;
  EXPECT_EQ(values_of(changed), values_of(plain));
}

TEST_F(ModelIni, GivesWayToTheUserButNotToTheDefaultsThatAGuiSends) {
  for (const auto& [name, value] : values_of({})) configuration.receive_from_gui(name, value);
  configuration.receive_from_gui("c_init", "77");
  configuration.receive_from_gui("Value_Sharpness", "1");
  configuration.receive_from_gui("Value_Sharpness", std::to_string(Options().search.value_sharpness));
  configuration.choose("Virtual_Loss", std::to_string(Options().search.virtual_loss));
  const Options options = with_ini("C_init=10\nC_base=20\nValue_Sharpness=30\nVirtual_Loss=40\nEval_Coef=50\n");
  EXPECT_EQ(options.search, (mcts::Settings{.c_init = 77, .c_base = 20}));
  EXPECT_EQ(options.play.eval_coef, 50);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("sets C_base=20, Eval_Coef=50 in")));
}

TEST_F(ModelIni, DlshogisConstantsAreAnnouncedAndKeepTokinsSearch) {
  const Options options = with_ini("C_init=144\nSoftmax_Temperature=140\nMate_Root_Search=0\n");
  EXPECT_EQ(options.search, (mcts::Settings{.c_init = 144, .softmax_temperature = 140}));
  EXPECT_FALSE(options.resources.root_mate_search);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("net.onnx.ini sets C_init=144, Root_Mate_Search=false, Softmax_Temp")));
}

TEST_F(ModelIni, IsReadAsPeopleWriteIt) {
  const Options options = with_ini(
      "\xEF\xBB\xBF[search]\r\n; \x92\xE8\r\n# two\r\nC_inti=100\r\nEval_Coef=1\r\neval_coef = 7 ; "
      "few\r\n\r\nC_base=many\r\nC_init 100");
  EXPECT_EQ(options.play.eval_coef, 7);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("net.onnx.ini: line 4: there is no option 'C_inti'"),
                                    HasSubstr("line 8: C_base must be"), HasSubstr("line 9: 'C_init 100' is not"),
                                    HasSubstr("sets Eval_Coef=7 in")));
}

TEST(ListedSettings, HaveEveryOptionOnceFromThePlayersToTheTests) {
  Options options;
  std::vector<std::string> names;
  for (const Setting& setting : listed_settings(options)) names.push_back(setting.name());
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), settings_of(options).size());
  EXPECT_EQ(names.front(), "Skill_Level");
  EXPECT_EQ(names.back(), "DNN_Architecture");
  EXPECT_LT(std::ranges::find(names, "OwnBook"), std::ranges::find(names, "DNN_Model"));
  EXPECT_LT(std::ranges::find(names, "DNN_Model"), std::ranges::find(names, "C_init"));
}

}  // namespace
}  // namespace tokin::player
