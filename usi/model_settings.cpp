#include "usi/model_settings.h"

#include <boost/algorithm/string/predicate.hpp>

#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "usi/options.h"

namespace tokin::usi {
namespace {

std::string_view without_ini_comment(std::string_view line) {
  for (const std::string_view mark : {";", "#", "//"}) {
    for (std::size_t at = line.find(mark); at != std::string_view::npos; at = line.find(mark, at + 1)) {
      // Inside a word it may be part of a file's name.
      if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') line = line.substr(0, at);
    }
  }
  return trimmed(line);
}

SetOption parse_ini_line(std::string_view line) {
  SetOption setting = parse_assignment(line);
  if (!setting.value) throw Error("{} is not Name=value", in_quotes(line));
  if (!boost::iequals(setting.name, "Mate_Root_Search")) return setting;
  // dlshogi's is a depth, and our solver needs none.
  const auto depth = parse_integer<int>(*setting.value);
  return {"Root_Mate_Search", depth ? (*depth > 0 ? "true" : "false") : *setting.value};
}

}  // namespace

std::vector<Message> ModelSettings::read(const std::string& model) {
  constexpr std::size_t kMostMessages = 100;
  model_ = model;
  settings_.clear();
  const std::filesystem::path path = model + ".ini";
  if (std::error_code ignored; model.empty() || !std::filesystem::exists(path, ignored)) return {};
  std::vector<Message> messages;
  try {
    read_list(path, [&](std::string_view line, std::uint64_t number) {
      line = without_ini_comment(line);
      if (line.empty() || (line.starts_with('[') && line.ends_with(']'))) return;
      if (messages.size() == kMostMessages) throw Error("too many lines are wrong");
      const auto leave_out = [&](Level level, std::string_view cause) {
        messages.push_back({level, fmt::format("{}: line {}: {}", path_text(path), number, cause)});
      };
      try {
        const SetOption setting = parse_ini_line(line);
        player::Options trial;
        // No error, as it may be one that only dlshogi has.
        if (!value_of(trial, setting.name))
          return leave_out(Level::kWarning, "there is no option " + in_quotes(setting.name));
        set_option(trial, setting);
        settings_.push_back(setting);
      } catch (const Error& error) {
        leave_out(Level::kError, error.what());
      }
    });
  } catch (const Error& error) {
    messages.push_back(message_of(error));
  }
  return messages;
}

player::Options ModelSettings::applied_to(player::Options options) const {
  for (const SetOption& setting : settings_) {
    if (value_of(options, setting.name) == value_of({}, setting.name)) set_option(options, setting);
  }
  return options;
}

}  // namespace tokin::usi
