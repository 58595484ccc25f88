#include <iostream>
#include <nlohmann/json.hpp>

#include "app/serve.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/log.h"
#include "io/files.h"

namespace tokin::cli {

void run_play(Arguments arguments) {
  CommandLine line("play [--port N] [--no-browser] [--folder F]",
                   "Opens a page in the browser on which to play Tokin, review games and retry mistakes.\n"
                   "Only this computer can reach it. Ctrl+C ends it; every move is saved at once.");
  app::Settings settings;
  std::string folder;
  bool has_no_browser = false;
  line.add_options()("folder", po::value(&folder)->value_name("F"),
                     "Where the games are kept. By default, Tokin in your home folder.");
  line.add("port", settings.port, 0, 65'535, "The port on 127.0.0.1. 0 takes a free one.");
  line.add("no-browser", has_no_browser, "Only print the page's address.");
  line.add("playouts", settings.playouts, 0, 1'000'000,
           "Playouts for each position of a review. 0 chooses by the hardware.");
  line.add_settings(settings.network);
  if (!line.parse(arguments)) return;

  settings.folder = folder.empty() ? app::default_folder() : std::filesystem::path(folder);
  settings.opens_browser = !has_no_browser;
  const auto print_address = [&](const std::string& url) {
    const std::string games = path_text(std::filesystem::absolute(settings.folder));
    if (line.given("json")) {
      // On one line, since a script cannot wait for the output to end.
      std::cout << Json{{"url", url}, {"folder", games}}.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
    } else {
      std::cout << url << "\nYour games are in " << games << ". Leave this running while you play; Ctrl+C ends it.\n";
    }
    std::cout.flush();
  };
  catch_interrupts();
  app::serve(settings, nn::load_evaluator, {log_message, print_address, was_interrupted});
}

}  // namespace tokin::cli
