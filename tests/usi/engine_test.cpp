#include <gmock/gmock.h>

#include <condition_variable>
#include <deque>
#include <random>
#include <sstream>

#include "engine/formats/sfen.h"
#include "io/files.h"
#include "tests/support/fake_evaluator.h"
#include "tests/support/random_games.h"
#include "usi/engine_loop.h"
#include "usi/messages.h"

namespace tokin::usi {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

// The lines between a test and an engine, one way.
class LinePipe : public std::streambuf {
 public:
  void put(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    lines_.push_back(line);
    filled_.notify_all();
  }
  std::string take() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [this] { return !lines_.empty(); });
    std::string line = std::move(lines_.front());
    lines_.pop_front();
    return line;
  }

 private:
  int_type underflow() override {
    partial_ = take() + '\n';
    setg(partial_.data(), partial_.data(), partial_.data() + partial_.size());
    return traits_type::to_int_type(partial_[0]);
  }
  int_type overflow(int_type character) override {
    if (character == '\n') {
      put(std::exchange(partial_, {}));
    } else {
      partial_ += traits_type::to_char_type(character);
    }
    return character;
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<std::string> lines_;
  std::string partial_;
};

class Engine : public ::testing::Test {
 protected:
  Engine() { send("setoption name USI_Hash value 8"); }
  ~Engine() override {
    send("quit");
    thread_.join();
  }

  void send(const std::string& line) { commands_.put(line); }
  std::vector<std::string> until(std::string_view command) {
    std::vector<std::string> lines;
    while (lines.empty() || command_of(lines.back()) != command) lines.push_back(replies_.take());
    return lines;
  }

  // Up to the best move, with every line of play checked.
  std::vector<std::string> answer(const Position& position) {
    std::vector<std::string> lines = until("bestmove");
    const BestMove best = parse_bestmove(lines.back());
    EXPECT_EQ(best.kind == BestMove::Kind::kResign, legal_moves(position).empty());
    std::vector<std::vector<Move>> plays = {{best.move, best.ponder}};
    for (const std::string& line : lines) plays.push_back(parse_info(line).pv);
    for (const std::vector<Move>& play : plays) {
      Position reached = position;
      for (const Move move : play) {
        if (!move) continue;
        EXPECT_TRUE(is_legal(reached, move)) << to_usi(play) << " in " << to_sfen(position);
        reached.play(move);
      }
    }
    return lines;
  }

  std::int64_t nodes_of(const std::string& go) {
    send(go);
    const std::vector<std::string> lines = answer({});
    return parse_info(lines.at(lines.size() - 2)).nodes.value_or(-1);
  }

  std::atomic<std::int64_t> gpu_passes_before_fault = std::numeric_limits<std::int64_t>::max();

 private:
  std::unique_ptr<nn::Evaluator> load(const nn::Settings& settings) {
    const bool is_gpu = settings.backend != "cpu";
    auto evaluator = std::make_unique<test::FakeEvaluator>(std::max(8, settings.batch_size), is_gpu ? 1 : 0);
    if (is_gpu) evaluator->passes_before_fault = gpu_passes_before_fault.load();
    return evaluator;
  }

  LinePipe commands_;
  LinePipe replies_;
  std::thread thread_{[this] {
    std::istream input(&commands_);
    std::ostream output(&replies_);
    run_engine(input, output, "Test", [this](const nn::Settings& settings, const Notify&) { return load(settings); });
  }};
};

TEST_F(Engine, NodesAreAHardLimitAndConstPlayoutIsExtended) {
  send("setoption name Const_Playout value 200");
  send("setoption name Search_Extension_Ratio value 10000");
  EXPECT_EQ(nodes_of("go nodes 333"), 333);
  EXPECT_EQ(nodes_of("go"), 300);
  EXPECT_EQ(nodes_of("go btime 0 wtime 0 byoyomi 0"), 300);
  EXPECT_EQ(nodes_of("go btime 900000 wtime 900000"), 300);
  send("setoption name search_extension value False");
  EXPECT_EQ(nodes_of("go"), 200);
}

TEST_F(Engine, ALostGpuStillGivesMovesAndThenTheCpuTakesOver) {
  gpu_passes_before_fault = 5;
  for (int move = 0; move < 2; ++move) {
    send("go nodes 5000");
    EXPECT_THAT(answer({}), Contains("info string error: the fake GPU is lost"));
  }
  send("go nodes 500");
  const std::vector<std::string> lines = answer({});
  EXPECT_THAT(lines, Contains("info string warning: the GPU has failed twice in a row; falling back to the CPU"));
  EXPECT_THAT(lines, Contains(HasSubstr(" nodes 500 ")));
}

TEST_F(Engine, AFaultAtTheRootStillGivesALegalMove) {
  gpu_passes_before_fault = 0;
  send("go byoyomi 60000");
  EXPECT_THAT(answer({}), Contains(HasSubstr("the fake GPU is lost")));
}

TEST_F(Engine, ARefusedPositionIsNotReplacedByAnOldOne) {
  send("position startpos moves 7g7f 7g7f");
  send("go nodes 1");
  const std::vector<std::string> lines = until("bestmove");
  EXPECT_THAT(lines[0], HasSubstr("7g7f"));
  EXPECT_EQ(lines.back(), "bestmove resign");
}

TEST_F(Engine, ALineOverTheLimitIsRefusedAndTheNextIsRead) {
  const auto padded = [](std::string line, std::size_t extra) {
    return line.append(ByteStream::kMaxLineBytes + extra - line.size(), ' ');
  };
  send(padded("position startpos", 0));
  EXPECT_EQ(nodes_of("go nodes 3"), 3);
  send(padded("position startpos", 1) + "usi");
  send(padded("go", 1));
  const auto complaint = HasSubstr("the line is longer than 1048576 bytes");
  EXPECT_THAT(until("bestmove"),
              ::testing::ElementsAre(complaint, complaint, HasSubstr("was refused"), "bestmove resign"));
  send("position startpos");
  EXPECT_EQ(nodes_of("go nodes 3"), 3);
}

TEST_F(Engine, GetsReadyOnlyAfterAStoppedSearchHasAnswered) {
  for (const char* line : {"go infinite", "stop", "isready"}) send(line);
  EXPECT_THAT(until("readyok"), Contains(HasSubstr("bestmove")));
}

TEST_F(Engine, AWrongOptionIsExplained) {
  send("setoption name MultiPV value 0");
  EXPECT_THAT(until("info")[0], HasSubstr("MultiPV must be a whole number from 1 to 593"));
  send("setoption name DNN_Precision value fp64");
  EXPECT_THAT(until("info")[0], HasSubstr("one of fp32, "));
}

TEST_F(Engine, CheckOptionsTakeZeroAndOne) {
  send("setoption name Const_Playout value 200");
  send("setoption name Search_Extension_Ratio value 10000");
  send("setoption name Search_Extension value 0");
  EXPECT_EQ(nodes_of("go"), 200);
  send("setoption name Search_Extension value 1");
  EXPECT_EQ(nodes_of("go"), 300);
}

TEST_F(Engine, SaysThatItIgnoresADepth) {
  send("go depth 5 nodes 20");
  EXPECT_THAT(answer({})[0], HasSubstr("warning: depth is ignored"));
}

TEST_F(Engine, DeclaresOrTriesByTheEnteringKingRule) {
  const auto best_move = [&](const std::string& rule, const std::string& sfen) {
    if (!rule.empty()) send("setoption name EnteringKingRule value " + rule);
    send("position sfen " + sfen);
    send("go nodes 1");
    return until("bestmove").back();
  };
  const std::string with_28_points = "+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RB 1";
  const std::string handicap = "9/4K4/9/9/9/9/+p+p+p+p+p+p+p+p+p/4k3g/9 w RB3G4S4N4L2P7p 1";
  EXPECT_EQ(best_move("", with_28_points), "bestmove win");
  EXPECT_NE(best_move("", handicap), "bestmove win");
  EXPECT_EQ(best_move("CSARule27H", handicap), "bestmove win");
  EXPECT_NE(best_move("CSARule24", with_28_points), "bestmove win");
  EXPECT_NE(best_move("NoEnteringKing", with_28_points), "bestmove win");
  EXPECT_EQ(best_move("TryRule", "9/4K4/9/9/9/9/9/9/k8 b - 1"), "bestmove 5b5a");
}

TEST_F(Engine, ResignsBelowTheThreshold) {
  send("setoption name Resign_Threshold value 990");
  send("go nodes 50");
  EXPECT_EQ(until("bestmove").back(), "bestmove resign");
}

TEST_F(Engine, SolvesMateProblems) {
  send("position sfen 9/8k/9/7P1/9/9/9/9/9 b 2G 1");
  send("go mate infinite");
  EXPECT_THAT(until("checkmate").back(), ::testing::StartsWith("checkmate G*2c "));
  send("position startpos");
  send("go mate 60000");
  EXPECT_EQ(until("checkmate").back(), "checkmate nomate");
}

TEST_F(Engine, AMateProblemOwesNothingToEarlierOnes) {
  send("position sfen 3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1");
  const auto nodes = [&] {
    send("go mate infinite");
    return parse_info(until("checkmate").front()).nodes.value_or(0);
  };
  const std::int64_t first = nodes();
  EXPECT_GT(first, 1);
  EXPECT_EQ(nodes(), first);
}

class RandomSession : public Engine, public ::testing::WithParamInterface<unsigned> {};

// CI also runs these under the sanitizers.
TEST_P(RandomSession, EachGoHasOneLegalAnswer) {
  std::mt19937 random(GetParam());
  const auto pick = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  const auto pause = [&] { std::this_thread::sleep_for(std::chrono::microseconds(random() % 3 * (random() % 8000))); };
  if (GetParam() % 4 == 0) gpu_passes_before_fault = 300;
  Game game;
  for (int turn = 0; turn < 60; ++turn) {
    if (random() % 3 == 0) {
      send("setoption name " +
           pick({"USI_Hash value 1", "USI_Hash value 4", "UCT_Threads value 1", "UCT_Threads value 5",
                 "DNN_Batch_Size value 64", "MultiPV value 3", "USI_Ponder value true", "PV_Interval value 1",
                 "Draw_Ply value 120", "Batch_Growth value 300"}));
    }
    if (random() % 8 == 0) send(pick({"isready", "usinewgame", "stop", "ponderhit", "gameover win", "nonsense"}));
    if (game.outcome() || random() % 10 == 0) game = test::random_game(random(), static_cast<int>(random() % 250));
    send("position " + to_usi(game));

    const std::string go =
        pick({"go nodes 1", "go nodes 700", "go byoyomi 45", "go btime 1200 wtime 1200 binc 5 winc 5", "go movetime 10",
              "go infinite", "go ponder byoyomi 40", "go mate 5"});
    send(go);
    pause();
    if (random() % 4 == 0) send(pick({"isready", "position startpos", "setoption name USI_Hash value 2", "stop"}));
    if (go == "go infinite") send(pick({"stop", "gameover lose", "usinewgame"}));
    if (go.starts_with("go ponder")) send(pick({"stop", "ponderhit", "ponderhit byoyomi 35"}));
    if (go.starts_with("go mate")) {
      until("checkmate");
    } else if (const BestMove best = parse_bestmove(answer(game.position()).back()); best.move) {
      game.play(best.move);
    }
  }
  send("usinewgame");
  send("isready");
  send("usi");
  EXPECT_THAT(until("usiok"), ::testing::Not(Contains(::testing::StartsWith("bestmove"))));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomSession, ::testing::Range(0U, 8U));

}  // namespace
}  // namespace tokin::usi
