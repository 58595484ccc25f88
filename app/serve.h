#pragma once

#include <filesystem>
#include <functional>

#include "player/resources.h"

namespace tokin::app {

struct Settings {
  // Of the user's games.
  std::filesystem::path folder;
  // 0 takes a free one.
  int port = 0;
  bool opens_browser = true;
  // For each position of a review. 0 chooses by the hardware.
  int playouts = 0;
  nn::Settings network;
};

struct Listener {
  Notify on_message;
  // Called once, as soon as the page's address is known.
  std::function<void(const std::string& url)> on_address;
  std::function<bool()> should_stop;
};

// Tokin in the user's home folder.
std::filesystem::path default_folder();

// Serves the page until it should stop. If another process serves the folder, this only leads the user to that one's
// page. Throws Error.
void serve(const Settings& settings, const player::EvaluatorFactory& load, const Listener& listener);

}  // namespace tokin::app
