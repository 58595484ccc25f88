#include "cli/teacher.h"

#include <future>

#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "usi/client.h"

namespace tokin::cli {
namespace {

constexpr std::chrono::minutes kTeacherPatience(5);

void set_teacher_up(usi::Client& client, const Teacher& teacher, const Command& command) {
  // Many copies run side by side, and a book's moves have no search behind them.
  for (const auto& [name, value] : {std::pair{"Threads", "1"},
                                    {"DNN_CPU_Threads", "1"},
                                    {"OwnBook", "false"},
                                    {"USI_OwnBook", "false"},
                                    {"USI_Hash", "64"},
                                    {"Hash", "64"}}) {
    if (const usi::Option* option = client.find_option(name)) client.set_option({option->name, value});
  }
  for (const std::string& text : teacher.options) {
    const usi::SetOption setting = usi::parse_assignment(text);
    const usi::Option* option = setting.value ? client.find_option(setting.name) : nullptr;
    if (option == nullptr) throw Error("{} is not NAME=VALUE for an option that the teacher has", in_quotes(text));
    client.set_option({option->name, as_seen_from(command.folder, *setting.value)});
  }
}

void ask_teacher(usi::Client& client, const usi::Go& go, selfplay::Production& production,
                 selfplay::TrainingGame& game) {
  const auto reply = client.think(game.game(), go, kTeacherPatience);
  if (!reply) throw Error("the teacher gave no move in {}", to_sfen(game.game().position()));
  const usi::BestMove best = usi::parse_bestmove(reply->line);
  if (best.kind == usi::BestMove::Kind::kResign && reply->remark.starts_with("error")) {
    throw Error("the teacher resigned, and said {}", reply->remark);
  }
  // The game ends by itself where a declaration is valid, so one that is made here is wrong, and loses.
  if (best.kind != usi::BestMove::Kind::kMove) return game.resign();
  if (!is_legal(game.game().position(), best.move)) {
    throw Error("the teacher played {}, which is illegal in {}", to_usi(best.move), to_sfen(game.game().position()));
  }
  const usi::Score score = reply->score.value_or(usi::Score{});
  production.play(game, {.move = best.move,
                         .score = score.recorded(),
                         .is_sample = reply->score.has_value(),
                         .is_proven_win = score.is_mate && score.value > 0,
                         .playouts = reply->nodes.value_or(0)});
}

void play_teacher_games(const Teacher& teacher, const Command& command, selfplay::Production& production,
                        std::stop_source& stop) {
  constexpr int kMostUselessGames = 20;
  const usi::Go go = teacher.byoyomi > 0 ? usi::Go{.clock = {.time = {0, 0}, .byoyomi = teacher.byoyomi}}
                                         : usi::Go{.nodes = production.settings().playouts};
  try {
    std::optional<usi::Client> client;
    for (int useless_games = 0; std::optional<selfplay::TrainingGame> game = production.start_game();) {
      if (!client) set_teacher_up(client.emplace(command, kTeacherPatience, stop.get_token()), teacher, command);
      client->new_game();
      while (!game->is_over()) ask_teacher(*client, go, production, *game);
      useless_games = game->tally().positions > 0 ? 0 : useless_games + 1;
      if (useless_games == kMostUselessGames) throw Error("the teacher resigns at once, or reports no scores");
      production.finish_game(*game);
    }
    if (client) client->quit();
  } catch (const Cancelled&) {
    return;
  } catch (const PeerFailure& failure) {
    stop.request_stop();
    throw Error("the teacher {}{}", failure.what(),
                go.nodes ? "; if it does not know 'go nodes', use --teacher-byoyomi" : "");
  } catch (...) {
    stop.request_stop();
    throw;
  }
}

}  // namespace

void generate_from_teacher(const Teacher& teacher, selfplay::Production& production,
                           const std::function<bool()>& keep_going) {
  Command command = split_command(teacher.command);
  if (!locate(command)) throw Error("the teacher {} was not found", in_quotes(path_text(command.program)));
  const int count = teacher.processes > 0 ? teacher.processes : std::max<int>(1, std::thread::hardware_concurrency());
  std::stop_source stop;
  while (!stop.stop_requested() && !production.is_complete()) {
    std::vector<std::future<void>> players(count);
    for (auto& player : players) {
      player = std::async(std::launch::async, [&] { play_teacher_games(teacher, command, production, stop); });
    }
    for (auto& player : players) {
      while (player.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
        if (!keep_going() || production.is_out_of_time()) stop.request_stop();
      }
    }
    for (auto& player : players) player.get();
  }
}

}  // namespace tokin::cli
