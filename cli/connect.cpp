#include <spdlog/spdlog.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/log.h"
#include "csa/client.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "player/log_file.h"
#include "usi/options.h"

namespace tokin::cli {
namespace {

// The name and the password are sent on one line, separated by spaces.
std::string login_word(const char* text, std::string_view what) {
  std::string word(trimmed(text == nullptr ? "" : text));
  if (word.empty() || std::ranges::any_of(word, [](unsigned char letter) { return letter <= ' '; })) {
    throw Error("{} must be one word, without spaces", what);
  }
  return word;
}

}  // namespace

void run_connect(Arguments arguments) {
  CommandLine line("connect --host HOST --name NAME --out FOLDER",
                   "Plays on a CSA server, such as floodgate's. The password is in the variable TOKIN_PASSWORD.\n"
                   "Ctrl+C stops after the game that is under way, and a second one or SIGTERM at once.");
  csa::Settings settings;
  std::string folder;
  std::vector<std::string> assignments;
  // A larger margin than under a GUI, since the delay to a server varies more.
  player::Options options{.time = {.byoyomi_margin = 200}};
  line.add_options()("host", po::value(&settings.host)->required()->value_name("HOST"), "The server.")(
      "name", po::value(&settings.name)->required()->value_name("NAME"), "The name to log in with.")(
      "out", po::value(&folder)->required()->value_name("FOLDER"), "Where the games are saved.")(
      "option", po::value(&assignments)->value_name("K=V"), "Any USI option; may be repeated.");
  line.add("port", settings.port, 1, 65'535, "The server's port.");
  line.add("games", settings.games, 0, 1'000'000'000, "How many games to finish. 0 plays until Ctrl+C.");
  line.add("ponder", options.play.ponder, "Think in the opponent's time.");
  line.add("comments", settings.sends_scores, "Send the score and the line with each move, as floodgate takes them.");
  line.add("keep-alive", settings.keep_alive_seconds, 1, 86'400,
           "Seconds of silence before an empty line is sent. Servers want 30 or more.");
  line.add_settings(options.network);
  if (!line.parse(arguments)) return;

  settings.name = login_word(settings.name.c_str(), "--name");
  settings.password = login_word(std::getenv("TOKIN_PASSWORD"), "the password, in the variable TOKIN_PASSWORD,");
  options = usi::options_with(options, assignments, log_message);
  settings.folder = made_folder(folder);
  player::LogFile log;
  log.open(options.log_file);
  csa::Thinker thinker(nn::load_evaluator, options, log_message);
  const auto on_line = [&](std::string_view text, bool is_sent) {
    spdlog::debug("{} {}", is_sent ? '<' : '>', without_control_codes(text));
    is_sent ? log.said(text) : log.heard(text);
  };
  catch_interrupts();
  const csa::Tally tally = csa::play_games(settings, thinker,
                                           {.on_message = log_message,
                                            .on_line = on_line,
                                            .should_stop = was_interrupted,
                                            .should_abandon_game = was_terminated});
  line.print({{"wins", tally.wins}, {"draws", tally.draws}, {"losses", tally.losses}, {"unfinished", tally.unfinished}},
             fmt::format("{} wins, {} draws, {} losses and {} unfinished\n", tally.wins, tally.draws, tally.losses,
                         tally.unfinished));
}

}  // namespace tokin::cli
