#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/mate_problems.h"
#include "cli/progress.h"
#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/sfen.h"
#include "engine/mate/timed_solve.h"
#include "io/error.h"

namespace tokin::cli {
namespace {

constexpr std::array<std::string_view, 2> kNotations = {"usi", "japanese"};

struct MateAttempt : mate::TimedSolution {
  // Empty if there is no mate, or its search gave up.
  std::optional<std::vector<Move>> composed;
};

MateAttempt attempt_mate(mate::Solver& solver, const mate::Problem& problem, double seconds) {
  const double start = mate::processor_seconds();
  MateAttempt attempt{mate::solve_within(solver, problem, seconds)};
  attempt.composed = solver.composed_line(problem, attempt.solution, mate::stop_after(seconds - attempt.seconds));
  attempt.seconds = mate::processor_seconds() - start;
  return attempt;
}

std::vector<std::string> notated(const MateProblem& problem, const std::vector<Move>& line, std::string_view notation) {
  return notation == "japanese" ? japanese::to_ki2(problem.position, line) : usi_words(line);
}

Json attempt_json(const MateProblem& problem, const MateAttempt& attempt, std::string_view notation) {
  const mate::Solution& solution = attempt.solution;
  return {{"source", problem.source},
          {"sfen", to_sfen(problem.position)},
          {"answer", name_of(solution.conclusion)},
          {"plies", solution.line.size()},
          {"line", notated(problem, solution.line, notation)},
          {"shortest", solution.is_shortest},
          {"composed_plies", attempt.composed ? Json(attempt.composed->size()) : Json()},
          {"composed_line", attempt.composed ? Json(notated(problem, *attempt.composed, notation)) : Json()},
          {"nodes", solution.nodes},
          {"answer_seconds", attempt.answer_seconds},
          {"seconds", attempt.seconds}};
}

std::string attempt_text(const MateProblem& problem, const MateAttempt& attempt, std::string_view notation) {
  const mate::Solution& solution = attempt.solution;
  std::string text = problem.source.empty() ? "" : problem.source + ": ";
  text += name_of(solution.conclusion);
  if (solution.conclusion == mate::Conclusion::kMate) {
    text += fmt::format(" in {}{}: {}", solution.line.size(), solution.is_shortest ? "" : " or less",
                        fmt::join(notated(problem, solution.line, notation), " "));
  }
  text += fmt::format(" ({} nodes, {:.3f} s)\n", solution.nodes, attempt.seconds);
  if (!attempt.composed || *attempt.composed == solution.line) return text;
  return text + fmt::format("  without futile interpositions, in {}: {}\n", attempt.composed->size(),
                            fmt::join(notated(problem, *attempt.composed, notation), " "));
}

struct MateTotals {
  int problems = 0;
  int mates = 0;
  int shortest = 0;
  int nomates = 0;
  std::uint64_t nodes = 0;
  double seconds = 0;
  double slowest_answer = 0;

  void add(const mate::TimedSolution& attempt) {
    ++problems;
    mates += attempt.solution.conclusion == mate::Conclusion::kMate;
    shortest += attempt.solution.is_shortest;
    nomates += attempt.solution.conclusion == mate::Conclusion::kNoMate;
    nodes += attempt.solution.nodes;
    seconds += attempt.seconds;
    slowest_answer = std::max(slowest_answer, attempt.answer_seconds);
  }
  int timeouts() const { return problems - mates - nomates; }

  Json json() const {
    return {
        {"problems", problems},   {"mates", mates}, {"shortest", shortest}, {"nomates", nomates},
        {"timeouts", timeouts()}, {"nodes", nodes}, {"seconds", seconds},   {"slowest_answer_seconds", slowest_answer}};
  }
  std::string text() const {
    return fmt::format(
        "{} problems: {} mate ({} shown shortest), {} nomate, {} timeout\n"
        "{} nodes in {:.3f} s; the slowest answer took {:.3f} s\n",
        problems, mates, shortest, nomates, timeouts(), nodes, seconds, slowest_answer);
  }
};

}  // namespace

void run_mate(Arguments arguments) {
  std::vector<std::string> sfens;
  std::vector<std::string> files;
  int milliseconds = 10'000;
  std::string notation = "usi";
  int max_plies = 0;
  int megabytes = 256;
  CommandLine line("mate --sfen S | --file FILE...",
                   "Finds the shortest mate by continuous checks for the side to move, or shows that there is none.\n"
                   "A second line leaves out futile interpositions, moved pieces as well as dropped ones.");
  line.add_options()("sfen", po::value(&sfens)->value_name("TEXT"),
                     "An SFEN, optionally followed by 'moves ...'. May be repeated.");
  line.add_options()("file", po::value(&files)->multitoken()->value_name("FILE..."),
                     "KIF, KI2 or CSA files, folders of them, or files with an SFEN a line.");
  line.add("notation", notation, kNotations, "How moves are written.");
  line.add("time", milliseconds, 1, 86'400'000, "Milliseconds of processor time for each problem.");
  line.add("max-plies", max_plies, 0, mate::kMaxMatePlies, "Longer mates do not count; 0 for no limit.");
  line.add("hash", megabytes, 1, 65'536, "The size of the table in MiB.");
  if (!line.parse(arguments)) return;

  std::vector<MateProblem> problems;
  problems.reserve(sfens.size());
  for (const std::string& sfen : sfens) problems.emplace_back(parse_game(sfen), "");
  for (const std::string& file : files) std::ranges::move(read_mate_problems(file), std::back_inserter(problems));
  if (problems.empty()) throw Error("no problem was given; use --sfen or --file");
  if (max_plies == 0) max_plies = std::numeric_limits<int>::max();

  mate::Solver solver(static_cast<std::size_t>(megabytes) << 20);
  ProgressBar progress("Solving");
  MateTotals totals;
  Json results = Json::array();
  for (const MateProblem& problem : problems) {
    const MateAttempt attempt = attempt_mate(solver, {problem.position, max_plies, problem.avoid}, milliseconds / 1e3);
    totals.add(attempt);
    if (line.given("json")) {
      results.push_back(attempt_json(problem, attempt, notation));
    } else {
      progress.clear();
      line.print({}, attempt_text(problem, attempt, notation));
    }
    progress.update(totals.problems / static_cast<double>(problems.size()), "{} mates", totals.mates);
  }
  progress.clear();
  Json object = totals.json();
  object["results"] = std::move(results);
  line.print(object, problems.size() > 1 ? totals.text() : "");
}

}  // namespace tokin::cli
