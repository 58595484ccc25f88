#include <boost/algorithm/string/predicate.hpp>
#include <map>
#include <sstream>

#include "player/configuration.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fake_evaluator.h"
#include "tests/support/scratch_folder.h"
#include "usi/engine_loop.h"
#include "usi/options.h"

namespace tokin::fuzz {
namespace {

constexpr std::array kResources = {"USI_Hash", "UCT_Threads", "DNN_Model", "OwnBook", "Log_File"};

// Their values are parsed but not acted on: a fuzzer may not choose the files to open or the memory to take.
bool sets_a_resource(std::string_view line) {
  if (usi::command_of(line) != "setoption") return false;
  const auto setting = accepted([&] { return usi::parse_setoption(line); });
  const auto is_named = [&](const char* name) { return boost::iequals(setting->name, name); };
  if (!setting || std::ranges::none_of(kResources, is_named)) {
    return false;
  }
  accepted([&] {
    player::Configuration().receive_from_gui(setting->name, setting->value.value_or(""));
    return true;
  });
  return true;
}

bool check_usi_commands(std::string_view bytes) {
  std::string session = "setoption name USI_Hash value 1\n";
  std::map<std::string, int, std::less<>> asked;
  std::istringstream lines{std::string(bytes)};
  for (std::string line; std::getline(lines, line) && usi::command_of(line) != "quit";) {
    if (sets_a_resource(line)) continue;
    session += line + '\n';
    ++asked[std::string(usi::command_of(line))];
  }

  std::istringstream input(session);
  std::stringstream output;
  usi::run_engine(input, output, "Test",
                  [](const nn::Settings&, const Notify&) { return std::make_unique<test::FakeEvaluator>(); });

  std::map<std::string, int, std::less<>> answered;
  for (std::string line; std::getline(output, line);) {
    require(std::ranges::all_of(line, [](char letter) { return letter >= ' ' && letter <= '~'; }), "output is ASCII");
    ++answered[std::string(usi::command_of(line))];
  }
  require(answered["usiok"] == asked["usi"], "each usi has one answer");
  require(answered["readyok"] == asked["isready"], "each isready has one answer");
  require(answered["bestmove"] + answered["checkmate"] == asked["go"], "each go has one answer");
  return asked["usi"] + asked["isready"] + asked["go"] > 0;
}

std::vector<std::string> usi_command_seeds() {
  std::vector<std::string> seeds = {
      "usi\r\nisready\r\nusinewgame\r\nquit\r\n",
      "position startpos moves 7g7f\ngo btime 1000 wtime -5 binc 10 winc 10\nstop\ngameover win\n",
      "go ponder btime 0 wtime 0 byoyomi 100\nponderhit byoyomi 9223372036854775807\n",
      "go depth 3 nodes 20 movetime -9223372036854775807 searchmoves 7g7f P*5e\n",
      "position sfen R8/2K1S1SS1/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP 1\ngo nodes 20\n",
      "position sfen 9/8k/9/7P1/9/9/9/9/9 b 2G 1\ngo mate 5\ngo infinite\n",
      "position sfen +R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RBS2N2P2g2sn3l13p 1\ngo\n"};
  for (const auto& [option, help] : usi::describe({})) {
    const std::string value = option.max ? std::to_string(*option.max) : option.default_value;
    seeds.push_back(usi::to_line(usi::SetOption{option.name, value}) + "\ngo byoyomi 10\n");
  }
  return seeds;
}

// Any line may be taken for any message.
bool check_usi_reply(std::string_view line) {
  usi::Info info = usi::parse_info(line);
  usi::Info copy = usi::parse_info(usi::to_line(info));
  info.text = copy.text = "";  // Only ASCII is written.
  require(copy == info, "an info survives writing");
  const auto best = accepted([&] { return usi::parse_bestmove(line); });
  if (best) require(usi::parse_bestmove(usi::to_line(*best)) == *best, "a best move survives writing");
  const auto option = accepted([&] { return usi::parse_option(line); });
  if (option) {
    const usi::Option written = usi::parse_option(usi::to_line(*option));
    require(written.name == option->name && written.type == option->type, "an option survives writing");
  }
  const Position position;
  const MoveList moves = legal_moves(position);
  for (const Move move : info.pv) {
    require(is_legal(position, move) == (std::ranges::find(moves, move) != moves.end()), "any move can be judged");
  }
  return best || option || info != usi::Info{};
}

std::vector<std::string> usi_reply_seeds() {
  return {"info depth 3 seldepth 9 time 20 nodes 500 nps 9 hashfull 1 multipv 2 score cp -31 pv 7g7f 3c3d 8h2b+ B*4e",
          "info score mate + lowerbound string text",
          "info score mate -9223372036854775808 upperbound",
          "bestmove 7g7f ponder P*5e",
          "bestmove resign",
          "bestmove win",
          "option name Book Depth type spin default 1 min -5 max 9",
          "option name A type combo default a b var a b var c",
          "option name F type filename default <empty>"};
}

bool check_model_settings(std::string_view bytes) {
  static const test::ScratchFolder folder;
  player::Configuration configuration;
  configuration.choose("DNN_Model", folder.write("net.ini", bytes).replace_extension().string());
  configuration.choose("Eval_Coef", "7");
  const player::Options before = configuration.options();
  bool is_clean = true;
  configuration.read_model_settings(
      [&](const Message& message) { is_clean = is_clean && message.level == Level::kInfo; });
  const player::Options after = configuration.options();
  require(after.play.eval_coef == 7, "the user's choice stands");
  require(after.network == before.network && after.log_file.empty() && !after.book.own_book, "no file is named");
  return is_clean;
}

std::vector<std::string> model_settings_seeds() {
  return {"[net]\r\n; tuned\r\nC_init = 100 # by hand\r\nValue_Sharpness=0\r\nMate_Root_Search=33\r\n",
          "Eval_Coef=2\nSearch_Extension=1 // on\n#DNN_Runtime_File=a\n;Log_File=b\n"};
}

}  // namespace

std::vector<Target> usi_targets() {
  return {{"usi_commands", check_usi_commands, usi_command_seeds},
          {"usi_replies", check_usi_reply, usi_reply_seeds},
          {"model_settings", check_model_settings, model_settings_seeds}};
}

}  // namespace tokin::fuzz
