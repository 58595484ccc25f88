#pragma once

#include <string>
#include <vector>

#include "io/message.h"
#include "player/options.h"
#include "usi/messages.h"

namespace tokin::usi {

// The Name=value lines of the .ini file that dlshogi's networks may have beside them.
class ModelSettings {
 public:
  // In place of those read before. Returns a message for each line that it had to leave out.
  std::vector<Message> read(const std::string& model);
  const std::string& model() const { return model_; }

  // Sets the options that still have their defaults.
  player::Options applied_to(player::Options options) const;

 private:
  std::string model_;
  std::vector<SetOption> settings_;
};

}  // namespace tokin::usi
