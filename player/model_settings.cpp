#include "player/model_settings.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "io/error.h"
#include "io/files.h"
#include "io/settings.h"
#include "io/text.h"
#include "player/options.h"

namespace tokin::player {
namespace {

using ModelValues = std::map<std::string, std::string>;

// The only options that an .ini may set.
constexpr auto kModelConstants = std::to_array<std::string_view>({"C_init",
                                                                  "C_base",
                                                                  "C_fpu_reduction",
                                                                  "C_init_root",
                                                                  "C_base_root",
                                                                  "C_fpu_reduction_root",
                                                                  "C_visit_power",
                                                                  "C_variance_power",
                                                                  "Softmax_Temperature",
                                                                  "Variance_Scaling",
                                                                  "Value_Sharpness",
                                                                  "Mean_Weight",
                                                                  "Value_Correction",
                                                                  "Graph_Search",
                                                                  "Virtual_Loss",
                                                                  "Batch_Growth",
                                                                  "Leaf_Mate_Plies",
                                                                  "Tree_Mate_Visits",
                                                                  "Tree_Mate_Nodes",
                                                                  "LCB_Least_Visits",
                                                                  "LCB_Deviations",
                                                                  "Search_Extension",
                                                                  "Search_Extension_Ratio",
                                                                  "Search_Extension_Factor",
                                                                  "Root_Mate_Search",
                                                                  "Draw_Value_Black",
                                                                  "Draw_Value_White",
                                                                  "Eval_Coef"});

std::string_view without_ini_comment(std::string_view line) {
  for (const std::string_view mark : {";", "#", "//"}) line = line.substr(0, line.find(mark));
  return trimmed(line);
}

// Returns why the line does not apply, or nothing if it does. Throws Error if it is malformed.
std::string take_ini_line(std::string_view line, ModelValues& values) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) throw Error("{} is not Name=value", in_quotes(line));
  std::string_view name = trimmed(line.substr(0, equals));
  std::string_view value = trimmed(line.substr(equals + 1));
  if (boost::iequals(name, "Mate_Root_Search")) {
    // dlshogi's option is a depth, which Tokin's solver does without.
    name = "Root_Mate_Search";
    if (const auto depth = parse_integer<int>(value)) value = *depth > 0 ? "true" : "false";
  }
  Options trial;
  const std::optional<Setting> setting = find_setting(settings_of(trial), name);
  if (!setting) return "there is no option " + in_quotes(name);
  name = setting->name();
  if (std::ranges::count(kModelConstants, name) == 0)
    return fmt::format("{} is ignored, as an .ini may set only constants of the search and the score", name);
  setting->set(value);
  values[setting->name()] = setting->value();
  return "";
}

ModelValues read_ini(const std::filesystem::path& path, const Notify& notify) {
  constexpr int kMostComplaints = 100;
  ModelValues values;
  int complaints = 0;
  read_list(path, [&](std::string_view line, std::uint64_t number) {
    line = without_ini_comment(line);
    if (line.empty() || (line.starts_with('[') && line.ends_with(']'))) return;
    Message complaint{Level::kWarning, ""};
    try {
      complaint.text = take_ini_line(line, values);
    } catch (const Error& error) {
      complaint = message_of(error);
    }
    if (complaint.text.empty()) return;
    if (++complaints > kMostComplaints) throw Error("too many lines are wrong, so none is used");
    notify({complaint.level, fmt::format("{}: line {}: {}", path_text(path), number, complaint.text)});
  });
  return values;
}

}  // namespace

ModelValues read_model_settings(const std::string& model, const Notify& notify) try {
  const std::filesystem::path path = model + ".ini";
  if (std::error_code ignored; model.empty() || !std::filesystem::exists(path, ignored)) return {};
  return read_ini(path, notify);
} catch (const Error& error) {
  notify(message_of(error));
  return {};
}

}  // namespace tokin::player
