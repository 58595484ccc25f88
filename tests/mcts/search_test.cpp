#include "mcts/search.h"

#include <map>

#include "nn/cache.h"
#include "tests/support/random_games.h"
#include "tests/support/searches.h"

namespace tokin::mcts {
namespace {

// Fixed here, so that tuning the defaults changes no test.
constexpr Settings kPinned{.c_init = 144,
                           .c_base = 28288,
                           .c_fpu_reduction = 27,
                           .c_init_root = 116,
                           .c_base_root = 25617,
                           .c_fpu_reduction_root = 0,
                           .c_visit_power = 100,
                           .c_variance_power = 100,
                           .softmax_temperature = 174,
                           .variance_scaling = false,
                           .value_sharpness = 0,
                           .mean_weight = 0,
                           .value_correction = 0,
                           .virtual_loss = 20,
                           .leaf_mate_plies = 3,
                           .tree_mate_nodes = 0,
                           .lcb_least_visits = 100};

class Searching : public ::testing::Test {
 protected:
  std::vector<RootMove> run(const Game& game, const Limits& limits, int width = 1) {
    search.start(game, settings, limits);
    counts = test::finish_search(search, evaluator, width);
    test::check_graph(search.graph());
    return search.root_moves();
  }
  std::vector<RootMove> run(std::string_view game, int playouts) {
    return run(parse_game(game), {.playouts = playouts});
  }

  test::FakeEvaluator evaluator{64};
  Settings settings = kPinned;
  Search search;
  Counts counts;
};

TEST_F(Searching, RunsExactlyThePlayoutsAskedFor) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const int playouts = static_cast<int>(seed * 17);
    run(test::random_game(seed, static_cast<int>(seed * 3)), {.playouts = playouts, .may_reuse_tree = false},
        1 + static_cast<int>(seed * 2));
    if (search.is_solved()) continue;
    EXPECT_EQ(search.playouts(), playouts);
    EXPECT_EQ(test::root_visits(search), playouts);
    EXPECT_EQ(counts.evaluations + counts.cache_hits + counts.verdicts, playouts);
  }
}

TEST_F(Searching, FindsWhatThePolicyMisses) {
  // Only material counts, and the bishop is free to take.
  evaluator.value = [](const Position& position) {
    const Color mover = position.mover();
    const int lead = position.hand(mover).count(kBishop) - position.hand(opponent(mover)).count(kBishop);
    return 0.5F + 0.2F * static_cast<float>(lead);
  };
  evaluator.logit = [](const Position&, Move) { return 0.0F; };
  const RootMove best = run("startpos moves 7g7f 3c3d 1g1f 2b5e", 1000)[0];
  EXPECT_EQ(to_usi(best.move), "8h5e");
  EXPECT_NEAR(best.value, 0.7, 0.02);
}

TEST_F(Searching, DeclinesToPromoteOnlyAPieceThatMayGainByIt) {
  const auto choice_if_policy_wants = [&](std::string_view favourite) {
    evaluator.logit = [=](const Position&, Move move) {
      return to_usi(move) == favourite ? 12.0F : to_usi(move).starts_with(favourite) ? 6.0F : 0.0F;
    };
    const Game game = parse_game("sfen 8k/9/9/PLS6/4N4/9/9/B2R5/K8 b - 1");
    return to_usi(run(game, {.playouts = 3, .may_reuse_tree = false})[0].move);
  };
  for (const std::string move : {"9d9c", "9h4c", "6h6c"}) EXPECT_EQ(choice_if_policy_wants(move), move + "+");
  for (const std::string move : {"8d8c", "7d7c", "5e4c", "6h6d"}) EXPECT_EQ(choice_if_policy_wants(move), move);
}

TEST_F(Searching, EveryWantedLineGetsItsShare) {
  // Two moves take the horse, and the policy sees no others.
  evaluator.value = [](const Position&) { return 0.5F; };
  evaluator.logit = [](const Position&, Move move) { return to_usi(move).ends_with("2b") ? 20.0F : 0.0F; };
  const Game game = parse_game("startpos moves 7g7f 3c3d 8h2b+");
  ASSERT_EQ(run(game, {.playouts = 500})[9].visits, 0U);
  for (const int width : {1, 16}) {
    const auto root_moves = run(game, {.playouts = 500, .may_reuse_tree = false, .lines = 10}, width);
    EXPECT_EQ(test::root_visits(search), 500);
    for (int line = 0; line < 10; ++line) {
      EXPECT_GE(root_moves[line].visits, 5U) << line;
      EXPECT_EQ(to_usi(root_moves[line].move).ends_with("2b"), line < 2) << line;
    }
  }
  EXPECT_EQ(run(game, {.playouts = 10, .may_reuse_tree = false, .lines = 10})[9].visits, 1U);
}

TEST_F(Searching, TheOtherLinesGoOnAfterAMate) {
  const Game game = parse_game("sfen 8k/9/8P/9/9/9/9/9/K8 b Gr2b 1");
  for (const bool may_reuse_tree : {false, true}) {
    const auto root_moves = run(game, {.playouts = 300, .may_reuse_tree = may_reuse_tree, .lines = 3});
    EXPECT_EQ(root_moves[0].verdict, Verdict::proven(Verdict::kWin, 1));
    EXPECT_EQ(search.playouts(), 300);
    EXPECT_GT(root_moves[2].visits, 10U);
  }
  const auto losses = run(parse_game("sfen 8k/9/6GPP/9/9/9/9/9/K8 w 2G 1"), {.playouts = 1000, .lines = 3});
  EXPECT_TRUE(search.is_solved());
  EXPECT_TRUE(losses[0].verdict.proves(Verdict::kLoss));
}

TEST_F(Searching, FollowsTheEnteringKingRule) {
  const auto wins_in_three = [&](std::string_view game, EnteringKingRule rule) {
    const RootMove best = run(parse_game(game), {.playouts = 3000, .entering_king_rule = rule})[0];
    return best.verdict == Verdict::proven(Verdict::kWin, 3);
  };
  evaluator.logit = [](const Position&, Move move) { return to_usi(move).starts_with("8d8c") ? 20.0F : 0.0F; };
  const std::string_view near_declaration = "sfen +R+B+S+N+L+P3/GG2K4/P8/1P7/9/9/9/9/4k4 b RB 1";
  EXPECT_TRUE(wins_in_three(near_declaration, EnteringKingRule::k27Points));
  EXPECT_FALSE(wins_in_three(near_declaration, EnteringKingRule::kNone));
  const std::string_view near_try = "sfen 9/9/4K4/9/9/9/9/9/k8 b - 1";
  EXPECT_TRUE(wins_in_three(near_try, EnteringKingRule::kTry));
  EXPECT_FALSE(wins_in_three(near_try, EnteringKingRule::k27Points));
}

TEST_F(Searching, KeepsTheSubtreeOfTheMovesPlayed) {
  Game game;
  const Move move = run(game, {.playouts = 2000})[0].move;
  const Move reply = search.line_after(move).at(1);
  game.play(move);
  const RootMove expected = run(game, {.playouts = 0})[0];
  EXPECT_EQ(expected.move, reply);
  game.play(reply);
  run(game, {.playouts = 100});
  EXPECT_EQ(search.playouts(), 100);
  EXPECT_EQ(test::root_visits(search), expected.visits - 1 + 100);

  settings.softmax_temperature = 100;
  run(game, {.playouts = 100});
  EXPECT_EQ(test::root_visits(search), 100);
  run(Game(), {.playouts = 10});
  EXPECT_EQ(test::root_visits(search), 10);
}

TEST_F(Searching, ExtendsACloseRaceOnce) {
  std::map<bool, int> seen;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Game game = test::random_game(seed, 20);
    const auto plain = run(game, {.playouts = 200, .may_reuse_tree = false});
    const bool is_close = plain[0].visits * 5 < plain[1].visits * 6;
    ++seen[is_close];
    run(game, {.playouts = 200, .may_extend = true, .may_reuse_tree = false});
    EXPECT_EQ(search.playouts(), is_close ? 300 : 200);
    EXPECT_EQ(search.was_extended(), is_close);
  }
  EXPECT_GT(seen[true], 0);
  EXPECT_GT(seen[false], 0);
}

TEST_F(Searching, TheExtensionFollowsItsSettings) {
  settings.extension_ratio = 10'000;
  settings.extension_factor = 250;
  run(Game(), {.playouts = 200, .may_extend = true});
  EXPECT_EQ(search.playouts(), 500);
  settings.search_extension = false;
  run(Game(), {.playouts = 200, .may_extend = true});
  EXPECT_EQ(search.playouts(), 200);
}

TEST_F(Searching, KeepsToTheMovesAllowed) {
  const std::vector<Move> only = {parse_usi_move("1g1f"), parse_usi_move("9g9f"), parse_usi_move("1a1b")};
  run("startpos", 50);
  const auto root_moves = run(Game(), {.playouts = 50, .only_moves = only});
  ASSERT_EQ(root_moves.size(), 2U);
  EXPECT_EQ(root_moves[0].visits + root_moves[1].visits, 50U);
  EXPECT_EQ(run("startpos", 50).size(), 30U);
}

TEST_F(Searching, BuildsTheSameTreeWithTheCache) {
  const Game game = test::random_game(3, 30);
  const auto expected = run(game, {.playouts = 1500});
  nn::CachedEvaluator cache(evaluator, 1 << 22);
  for (int round = 0; round < 2; ++round) {
    search.start(game, settings, {.playouts = 1500, .may_reuse_tree = false});
    counts = test::finish_search(search, cache);
    EXPECT_TRUE(std::ranges::equal(search.root_moves(), expected, {}, &RootMove::visits, &RootMove::visits));
  }
  EXPECT_GT(counts.cache_hits, 1200);
}

TEST_F(Searching, ProvesWinsAndLossesWithTheirDistance) {
  settings.leaf_mate_plies = 0;
  const RootMove win = run("sfen 9/8k/9/7P1/9/9/9/9/K8 b 2G 1", 200'000)[0];
  EXPECT_TRUE(search.is_solved());
  EXPECT_TRUE(win.verdict.proves(Verdict::kWin));
  EXPECT_EQ(win.verdict.plies() % 2, 1);

  settings.leaf_mate_plies = 1;
  const RootMove loss = run("sfen 8k/9/6GPP/9/9/9/9/9/K8 w 2G 1", 200'000)[0];
  EXPECT_EQ(loss.verdict, Verdict::proven(Verdict::kLoss, 2));
  EXPECT_EQ(loss.value, 0);
}

TEST_F(Searching, SeesALongMateBelowTheRoot) {
  // White's one natural move lets Black mate in 5, by drops that the policy ignores.
  const Game game = parse_game("sfen l7k/9/9/7P1/9/9/9/9/4K4 w 3Gp 1");
  const Move careless = parse_usi_move("9a9b");
  evaluator.value = [](const Position&) { return 0.5F; };
  evaluator.logit = [&](const Position&, Move move) {
    return move == careless ? 20.0F : move.is_drop() ? -9.0F : 0.0F;
  };
  ASSERT_FALSE(mate::find_short_mate(game.position().after(careless), 3));
  const auto sees_it_within = [&](int playouts) {
    const auto root_moves = run(game, {.playouts = playouts, .may_reuse_tree = false});
    return std::ranges::find(root_moves, careless, &RootMove::move)->verdict.proves(Verdict::kLoss);
  };
  settings.tree_mate_visits = 2;
  EXPECT_FALSE(sees_it_within(40));
  settings.tree_mate_nodes = 2000;
  EXPECT_TRUE(sees_it_within(4));
  // A thread that never has to wait puts the mate search off, but not for ever.
  evaluator.is_ready = true;
  EXPECT_FALSE(sees_it_within(30));
  EXPECT_TRUE(sees_it_within(40));
}

TEST_F(Searching, SharpValuesAreThoseOfTheWholeGraph) {
  settings.variance_scaling = true;
  settings.value_sharpness = 600;
  for (unsigned seed = 0; seed < 12; ++seed) {
    run(test::random_game(seed, 90), {.playouts = 2000, .may_reuse_tree = false}, 1 + static_cast<int>(seed * 5));
    if (!search.is_solved()) test::check_sharp_values(*search.graph().root(), 6);
  }
}

TEST_F(Searching, ExploresMoreWhereValuesLieFarApart) {
  const auto deviation_with = [&](float amplitude) {
    evaluator.value = [=](const Position& position) {
      return 0.5F + amplitude * (test::FakeEvaluator::noise(position.key(), -1) - 0.5F);
    };
    run(Game(), {.playouts = 2000, .may_reuse_tree = false});
    return search.graph().root()->spread().relative_deviation(0.5F);
  };
  // Uniform values have a deviation of their range over the root of 12, and the usual one is 0.107.
  EXPECT_NEAR(deviation_with(0.2F), 0.2 / std::sqrt(12) / 0.107, 0.05);
  EXPECT_FLOAT_EQ(deviation_with(0), 0.2F);

  const auto visits_of_a_worse_move = [&](bool variance_scaling) {
    settings.variance_scaling = variance_scaling;
    evaluator.logit = [](const Position&, Move) { return 0.0F; };
    evaluator.value = [](const Position& position) {
      if (position.piece_on(parse_usi_move("1g1f").from()) != kNoPiece) return 0.5F;
      return position.mover() == kBlack ? 0.47F : 0.53F;
    };
    return run(Game(), {.playouts = 2000, .only_moves = {parse_usi_move("1g1f"), parse_usi_move("9g9f")}})[1].visits;
  };
  EXPECT_LT(2 * visits_of_a_worse_move(true), visits_of_a_worse_move(false));
}

TEST_F(Searching, EveryProvenWinIsPlayedOutToMate) {
  settings.tree_mate_visits = 2;
  settings.tree_mate_nodes = 400;
  int proofs = 0;
  for (unsigned seed = 0; proofs < 15; ++seed) {
    const Game whole = test::random_game(seed, 400);
    if (!whole.outcome() || whole.moves().size() < 10) continue;
    Game game;
    for (const Move move : std::span(whole.moves()).first(whole.moves().size() - 3 - seed % 5)) game.play(move);
    RootMove best = run(game, {.playouts = 1000}, 8)[0];
    if (!best.verdict.proves(Verdict::kWin)) continue;
    ++proofs;
    const Color winner = game.position().mover();
    std::mt19937 random(seed);
    for (int plies = best.verdict.plies(); game.play(best.move), !game.outcome();) {
      const MoveList defences = legal_moves(game.position());
      game.play(defences[static_cast<int>(random() % defences.size())]);
      best = run(game, {.playouts = 1})[0];
      ASSERT_TRUE(best.verdict.proves(Verdict::kWin));
      ASSERT_LT(best.verdict.plies(), plies);
      plies = best.verdict.plies();
    }
    EXPECT_EQ(game.outcome(), (Outcome{win_for(winner), Ending::kCheckmate}));
  }
}

TEST_F(Searching, TakesOrAvoidsARepetitionByTheDrawValue) {
  const std::string cycle = " 2h3h 8b7b 3h2h 7b8b";
  const std::string game = "startpos moves" + cycle + cycle + " 2h3h 8b7b 3h2h";
  evaluator.value = [](const Position&) { return 0.5F; };
  evaluator.logit = [](const Position&, Move) { return 0.0F; };
  settings.draw_value_white = 900;
  const RootMove best = run(game, 500)[0];
  EXPECT_EQ(to_usi(best.move), "7b8b");
  EXPECT_FLOAT_EQ(best.value, 0.9F);
  settings.draw_value_white = 100;
  EXPECT_EQ(to_usi(run(game, 500).back().move), "7b8b");
}

TEST_F(Searching, ADrawHasTheValueOfTheSideThatBringsItAbout) {
  evaluator.value = [](const Position&) { return 0.5F; };
  evaluator.logit = [](const Position&, Move move) { return to_usi(move) == "7b8b" ? 20.0F : 0.0F; };
  const auto value_of = [&](const std::string& game, std::string_view move) {
    return run(parse_game(game), {.playouts = 2000, .only_moves = {parse_usi_move(move)}})[0].value;
  };
  settings.draw_value_black = 200;
  settings.draw_value_white = 900;
  // Black's move is new, and White's reply repeats: White is glad to, whatever a draw of Black's own would be worth.
  EXPECT_NEAR(value_of("startpos moves 2h3h 8b7b", "3h2h"), 0.1, 0.02);
  // Here Black's move already repeats.
  EXPECT_NEAR(value_of("startpos moves 2h3h 8b7b 3h2h 7b8b 2h4h 8b7b", "4h2h"), 0.2, 0.02);
}

TEST_F(Searching, ADrawLeavesTheOtherMovesAFifthOfTheVisits) {
  evaluator.value = [](const Position& position) { return position.mover() == kBlack ? 0.8F : 0.2F; };
  evaluator.logit = [](const Position&, Move move) { return to_usi(move) == "7b8b" ? 20.0F : 0.0F; };
  const std::string cycle = " 2h3h 8b7b 3h2h 7b8b";
  const Game game = parse_game("startpos moves" + cycle + cycle + " 2h3h 8b7b 3h2h");
  for (const int width : {1, 50}) {
    const RootMove best = run(game, {.playouts = 2000, .may_reuse_tree = false}, width)[0];
    EXPECT_EQ(to_usi(best.move), "7b8b");
    EXPECT_NEAR(best.visits, 1600, 100);
    // Those visits do not lower the value of a side that is glad to draw.
    EXPECT_EQ(search.graph().root()->value(), 0.5F);
  }
}

TEST_F(Searching, AProvenDrawKeepsItsValueOnTheWayUp) {
  settings.draw_ply = 2;
  settings.draw_value_white = 800;
  const RootMove best = run("sfen 8k/9/9/9/9/9/9/9/K8 b - 1", 1000)[0];
  EXPECT_EQ(best.verdict, Verdict::proven_draw(200));
  EXPECT_FLOAT_EQ(best.value, 0.2F);
}

TEST_F(Searching, DoesNotCountOnTheOpponentToRepeat) {
  const auto verdict_of = [&](const std::string& game, std::string_view move) {
    const auto root_moves = run(game, 2000);
    return std::ranges::find(root_moves, parse_usi_move(move), &RootMove::move)->verdict;
  };
  const Verdict mated = Verdict::proven(Verdict::kLoss, 2);
  const std::string start = "sfen 7k1/R8/7P1/9/9/9/9/PPP6/KGS6 b Gr2b2g3s 1 moves ";
  EXPECT_EQ(verdict_of(start + "9b9a 2a3b 9a9b", "3b2a"), mated);
  EXPECT_EQ(verdict_of(start + "9b8b 2a3a 8b9b", "3a2a"), mated);
}

TEST_F(Searching, SeesThatPerpetualCheckLoses) {
  const std::string cycle = " 2i1i 1a2a 1i2i 2a1a";
  const auto root_moves =
      run("sfen 8k/9/9/9/9/9/9/9/K6R1 b r2b4g4s4n4l18p 1 moves" + cycle + cycle + " 2i1i 1a2a", 3000);
  EXPECT_EQ(std::ranges::find(root_moves, parse_usi_move("1i2i"), &RootMove::move)->verdict.kind(), Verdict::kLoss);
}

TEST(Ranking, BeingMatedComesBeforePerpetualCheck) {
  const std::vector<Child> best_first = {{.verdict = Verdict::proven(Verdict::kWin, 3)},
                                         {.visits = 900, .verdict = Verdict::proven(Verdict::kWin, 5)},
                                         {.visits = 50},
                                         {.visits = 40, .verdict = Verdict::assumed_draw(500)},
                                         {.visits = 0},
                                         {.visits = 60, .verdict = Verdict::proven(Verdict::kLoss, 8)},
                                         {.visits = 70, .verdict = Verdict::proven(Verdict::kLoss, 2)},
                                         {.visits = 5000, .verdict = Verdict::assumed(Verdict::kLoss)},
                                         {.visits = 6000, .verdict = Verdict::proven(Verdict::kLoss, 1)}};
  for (std::size_t index = 1; index < best_first.size(); ++index) {
    EXPECT_TRUE(ranks_before(best_first[index - 1], best_first[index])) << index;
  }
}

TEST(Ranking, AWellVisitedMoveWithASurelyBetterValueIsChosen) {
  const auto visits_of_choice = [](std::vector<RootMove> moves, int least_visits = 15) {
    put_choice_first(moves, {.lcb_least_visits = least_visits, .lcb_deviations = 100});
    return moves[0].visits;
  };
  const auto move = [](std::uint32_t visits, float value, Verdict verdict = {}) {
    return RootMove{{}, visits, value, verdict};
  };
  EXPECT_EQ(visits_of_choice({move(1000, 0.5F), move(400, 0.52F)}), 400U);
  EXPECT_EQ(visits_of_choice({move(1000, 0.5F), move(400, 0.505F)}), 1000U);
  EXPECT_EQ(visits_of_choice({move(1000, 0.5F), move(100, 0.9F)}), 1000U);
  EXPECT_EQ(visits_of_choice({move(1000, 0.5F), move(999, 0.9F)}, 100), 1000U);
  EXPECT_EQ(visits_of_choice({move(5, 1, Verdict::proven(Verdict::kWin, 3)), move(1000, 1)}), 5U);
  EXPECT_EQ(visits_of_choice({move(3, 0), move(1000, 0, Verdict::proven(Verdict::kLoss, 2))}), 3U);
}

TEST(Ranking, OfTwoMovesWithAsManyVisitsTheBetterIsChosenHoweverDecidedTheGame) {
  const std::vector<float> values = {0, 1e-6F, 1e-4F, 0.001F, 0.01F, 0.1F, 0.5F, 0.99F, 0.9999F, 1};
  for (const int deviations : {0, 80, 1000}) {
    for (const std::uint32_t visits : {1U, 10U, 1000U}) {
      for (std::size_t index = 1; index < values.size(); ++index) {
        std::vector<RootMove> moves = {{{}, visits, values[index - 1], {}}, {{}, visits, values[index], {}}};
        put_choice_first(moves, {.lcb_deviations = deviations});
        EXPECT_EQ(moves[0].value, values[index]) << visits << " visits, " << deviations;
      }
    }
  }
}

TEST_F(Searching, HonoursTheMoveLimit) {
  const std::string mate_in_three = "sfen 9/8k/9/7P1/9/9/9/9/K8 b 2G 99";
  EXPECT_EQ(run(mate_in_three, 10)[0].verdict, Verdict::proven(Verdict::kWin, 3));
  settings.draw_ply = 101;
  EXPECT_EQ(run(mate_in_three, 10)[0].verdict, Verdict::proven(Verdict::kWin, 3));
  settings.draw_ply = 100;
  // White makes the last move, and then Black does.
  settings.draw_value_white = 600;
  settings.draw_value_black = 300;
  EXPECT_NEAR(run(mate_in_three, 20'000)[0].value, 0.4, 0.02);
  settings.draw_ply = 99;
  const RootMove best = run(mate_in_three, 100'000)[0];
  EXPECT_TRUE(search.is_solved());
  EXPECT_TRUE(best.verdict.proves(Verdict::kDraw));
  EXPECT_FLOAT_EQ(best.value, 0.3F);
}

TEST_F(Searching, AMateOnTheLastMoveIsADrawWhereTheLimitOutranksIt) {
  // Black mates with move 101. The tree, the leaves' short search, df-pn in the tree and the root's each find that.
  const std::string mate_in_three = "sfen 9/8k/9/7P1/9/9/9/9/K8 b 2G 99";
  struct Finder {
    int leaf_plies = 0;
    int tree_nodes = 0;
    int root_nodes = 0;
  };
  evaluator.logit = [](const Position& position, Move move) { return position.after(move).in_check() ? 9.0F : 0.0F; };
  settings.limit_outranks_mate = true;
  settings.tree_mate_visits = 1;
  for (const Finder finder : {Finder{}, Finder{.leaf_plies = 1}, Finder{.leaf_plies = 3}, Finder{.tree_nodes = 400},
                              Finder{.root_nodes = 1000}}) {
    settings.leaf_mate_plies = finder.leaf_plies;
    settings.tree_mate_nodes = finder.tree_nodes;
    for (const int limit : {101, 102}) {
      settings.draw_ply = limit;
      const Limits limits{.playouts = 5000, .root_mate_nodes = finder.root_nodes};
      EXPECT_EQ(run(parse_game(mate_in_three), limits)[0].verdict.proves(Verdict::kWin), limit == 102);
    }
  }
}

TEST_F(Searching, WalksIntoADeclaration) {
  const RootMove best = run("sfen +R+B+S+N+L+P3/GG2K4/P8/1P7/9/9/9/9/4k4 b RB 1", 200'000)[0];
  EXPECT_EQ(best.verdict, Verdict::proven(Verdict::kWin, 3));
}

TEST_F(Searching, ValuesStayExactPastAHundredMillionVisits) {
  // Black's only reply repeats, so a whole descent ends on that draw at once.
  settings.draw_value_white = 333;
  const Limits limits{.playouts = 300'000'000, .only_moves = {parse_usi_move("1b1a")}};
  search.start(parse_game("sfen 2r5k/9/9/9/9/9/9/8r/K8 b - 1 moves 9i8i 1a1b 8i9i"), settings, limits);
  test::finish_search(search, evaluator, 3001);
  const Child& child = search.graph().root()->children().at(0);
  EXPECT_EQ(child.visits, 300'000'000U);
  EXPECT_NEAR(child.value(0), 0.333, 1e-7);
}

TEST_F(Searching, AnOldTreeIsFreedAsTheNewOneGrows) {
  run(Game(), {.playouts = 3000});
  const std::int64_t old_nodes = search.graph().nodes();
  search.start(Game(), settings, {.playouts = 100, .may_reuse_tree = false});
  EXPECT_EQ(search.graph().nodes(), old_nodes);
  test::finish_search(search, evaluator, 8);
  EXPECT_LT(search.graph().nodes(), old_nodes);
  EXPECT_GT(search.graph().nodes(), old_nodes - 1000);
  search.start(Game(), settings, {.playouts = 2000});
  test::finish_search(search, evaluator, 8);
  EXPECT_LE(search.graph().nodes(), 2101);
}

TEST_F(Searching, NodesAreSmall) {
  run(test::random_game(8, 120), {.playouts = 5000}, 16);
  EXPECT_LT(search.graph().bytes() / search.graph().nodes(), 170);
}

}  // namespace
}  // namespace tokin::mcts
