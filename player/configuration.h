#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "io/message.h"
#include "io/settings.h"
#include "player/options.h"

namespace tokin::player {

// A Player's options from their three sources: the user's choice goes before the network's .ini, and that before the
// default.
class Configuration {
 public:
  explicit Configuration(Options defaults = {}) : options_(std::move(defaults)) {}

  // Both throw Error, and change nothing, if the name or the value is wrong.
  void choose(std::string_view name, std::string_view value, std::string_view typed_name = {});
  // A GUI sends every option, defaults included, so only a value that changes something counts as the user's choice.
  void receive_from_gui(std::string_view name, std::string_view value);

  // `notify` hears what the .ini sets, and what is left out of it.
  void read_model_settings(const Notify& notify);
  // Whether the .ini that was read last is that of the present network.
  bool has_model_settings() const { return model_ == options_.network.model; }

  Options options() const;

 private:
  Setting setting_named(std::string_view name);

  // Without the .ini.
  Options options_;
  std::set<std::string> chosen_;
  std::string model_;
  std::map<std::string, std::string> model_settings_;
};

// Every option, in the order for a GUI's list: first what a player needs, and last what only tests do.
std::vector<Setting> listed_settings(Options& options);

}  // namespace tokin::player
