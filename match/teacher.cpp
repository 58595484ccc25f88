#include "match/teacher.h"

#include <algorithm>
#include <future>

#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/cores.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "match/fair_options.h"

namespace tokin::match {
namespace {

constexpr std::chrono::minutes kTeacherTimeout(5);

Command command_of_teacher(const Teacher& teacher) {
  Command command = split_command(teacher.command);
  if (!locate(command)) throw Error("the teacher {} was not found", in_quotes(path_text(command.program)));
  return command;
}

std::vector<usi::SetOption> settings_for(const usi::Client& client, const Teacher& teacher, const Command& command) {
  std::vector<usi::SetOption> users_options;
  for (const std::string& text : teacher.options) {
    const usi::SetOption setting = usi::parse_assignment(text);
    const usi::Option* option = setting.value ? client.find_option(setting.name) : nullptr;
    if (option == nullptr) throw Error("{} is not NAME=VALUE for an option that the teacher has", in_quotes(text));
    users_options.push_back({option->name, as_seen_from(command.folder, *setting.value)});
  }
  // A book's moves have no search behind them. The move limit is withheld, since it would draw scores to 0 for a reason
  // that the stored positions do not show.
  const Terms terms{.limit = {.byoyomi = teacher.byoyomi},
                    .time_margin = std::chrono::milliseconds(kTeacherTimeout).count(),
                    .cores = 1,
                    .forbids_any_book = true};
  std::vector<usi::SetOption> settings = fair_options(client, terms, users_options);
  if (!teacher.has_match_set_up) {
    std::erase_if(settings, [](const usi::SetOption& setting) {
      return !contains_any(setting.name, {"Thread", "Book"});
    });
  }
  // Many copies run side by side.
  for (const char* name : {"USI_Hash", "Hash"}) {
    if (const usi::Option* option = client.find_option(name)) {
      std::erase_if(settings, [&](const usi::SetOption& setting) { return setting.name == option->name; });
      settings.push_back({option->name, "64"});
    }
  }
  settings.insert(settings.end(), users_options.begin(), users_options.end());
  return settings;
}

// Returns whether the teacher gave a move with a score.
bool ask_teacher(usi::Client& client, const usi::Go& go, TeacherGame& game) {
  const auto reply = client.think(game.game(), go, kTeacherTimeout);
  if (!reply) throw Error("the teacher gave no move in {}", to_sfen(game.game().position()));
  const usi::BestMove best = usi::parse_bestmove(reply->line);
  // The game would already have ended if a declaration were valid, so "win" loses just as "resign" does.
  if (best.kind != usi::BestMove::Kind::kMove) {
    game.resign();
    return false;
  }
  if (!is_legal(game.game().position(), best.move)) {
    throw Error("the teacher played {}, which is illegal in {}", to_usi(best.move), to_sfen(game.game().position()));
  }
  game.play(best.move, reply->score, reply->nodes.value_or(0));
  return reply->score.has_value();
}

}  // namespace

Checksums checksums_of_teacher(const Teacher& teacher) {
  const Command command = command_of_teacher(teacher);
  std::map<std::string, std::string> options;
  try {
    const usi::Client client(command, "the teacher", kTeacherTimeout);
    for (const usi::Option& option : client.options()) options[option.name] = option.default_value;
    for (const auto& [name, value] : settings_for(client, teacher, command)) options[name] = value.value_or("");
  } catch (const PeerFailure& failure) {
    throw Error("the teacher {}", failure.what());
  }
  return checksums_of_engine(command, options);
}

TeacherPool::TeacherPool(Teacher teacher)
    : teacher_(std::move(teacher)),
      command_(command_of_teacher(teacher_)),
      clients_(teacher_.processes > 0 ? teacher_.processes : usable_cores()) {}

TeacherPool::~TeacherPool() {
  try {
    for (std::optional<usi::Client>& client : clients_) {
      if (client && !stop_.stop_requested()) client->quit();
    }
  } catch (const std::exception&) {
    // Its work is done, and destroying the client ends it anyway.
  }
}

void TeacherPool::run(std::optional<usi::Client>& client, const TeacherGames& games) {
  constexpr int kMostUselessGames = 20;
  const usi::Go go = teacher_.byoyomi > 0 ? usi::Go{.clock = {.time = {0, 0}, .byoyomi = teacher_.byoyomi}}
                                          : usi::Go{.nodes = teacher_.nodes};
  try {
    for (int useless_games = 0; const std::unique_ptr<TeacherGame> game = games.start();) {
      if (!client) {
        client.emplace(command_, "the teacher", kTeacherTimeout, stop_.get_token());
        for (const usi::SetOption& setting : settings_for(*client, teacher_, command_)) client->set_option(setting);
      }
      client->new_game();
      bool has_score = false;
      while (!game->is_over()) has_score |= ask_teacher(*client, go, *game);
      useless_games = has_score ? 0 : useless_games + 1;
      if (useless_games == kMostUselessGames) throw Error("the teacher resigns at once, or reports no scores");
      game->finish();
    }
  } catch (const Cancelled&) {
    return;
  } catch (const PeerFailure& failure) {
    stop_.request_stop();
    throw Error("the teacher {}{}", failure.what(),
                go.nodes ? "; if it does not know 'go nodes', use --teacher-byoyomi" : "");
  } catch (...) {
    stop_.request_stop();
    throw;
  }
}

void TeacherPool::play(const TeacherGames& games, const std::function<bool()>& keep_going) {
  while (!stop_.stop_requested() && !games.are_complete()) {
    std::vector<std::future<void>> threads(size());
    try {
      for (std::size_t copy = 0; copy < size(); ++copy) {
        threads[copy] = std::async(std::launch::async, [&, copy] { run(clients_[copy], games); });
      }
    } catch (const std::system_error& error) {
      stop_.request_stop();
      throw Error("cannot start a thread for each of {} teachers: {}", size(), error.what());
    }
    for (auto& thread : threads) {
      while (thread.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
        if (!keep_going()) stop_.request_stop();
      }
    }
    for (auto& thread : threads) thread.get();
  }
}

}  // namespace tokin::match
