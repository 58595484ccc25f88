#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/progress.h"
#include "engine/formats/sfen.h"
#include "engine/mate/timed_solve.h"
#include "io/error.h"
#include "io/files.h"

namespace tokin::cli {
namespace {

struct MateProblem {
  // The file and line; empty for --sfen.
  std::string source;
  Position position;
  // Where one more visit would end the game by repetition.
  std::vector<std::uint64_t> avoid;
};

MateProblem parse_mate_problem(std::string_view text, std::string source) {
  const Game game = parse_game(text);
  return {std::move(source), game.position(), game.keys_seen(Repetition::kEndsGame - 1)};
}

void read_mate_problems(const std::string& path, std::vector<MateProblem>& problems) {
  const std::size_t count_before = problems.size();
  read_list(path, [&](std::string_view line, std::uint64_t number) {
    problems.push_back(parse_mate_problem(line, fmt::format("{}:{}", path, number)));
  });
  if (problems.size() == count_before) throw Error("{}: there is no problem in it", path);
}

const char* conclusion_word(mate::Conclusion conclusion) {
  if (conclusion == mate::Conclusion::kMate) return "mate";
  return conclusion == mate::Conclusion::kNoMate ? "nomate" : "timeout";
}

Json attempt_json(const MateProblem& problem, const mate::TimedSolution& attempt) {
  const mate::Solution& solution = attempt.solution;
  Json moves = Json::array();
  for (const Move move : solution.line) moves.push_back(to_usi(move));
  return {{"source", problem.source},
          {"sfen", to_sfen(problem.position)},
          {"answer", conclusion_word(solution.conclusion)},
          {"plies", solution.line.size()},
          {"line", moves},
          {"shortest", solution.is_shortest},
          {"nodes", solution.nodes},
          {"answer_seconds", attempt.answer_seconds},
          {"seconds", attempt.seconds}};
}

std::string attempt_text(const MateProblem& problem, const mate::TimedSolution& attempt) {
  const mate::Solution& solution = attempt.solution;
  std::string text = problem.source.empty() ? "" : problem.source + ": ";
  text += conclusion_word(solution.conclusion);
  if (solution.conclusion == mate::Conclusion::kMate) {
    text += fmt::format(" in {}{}: {}", solution.line.size(), solution.is_shortest ? "" : " or less",
                        to_usi(solution.line));
  }
  return text + fmt::format(" ({} nodes, {:.3f} s)\n", solution.nodes, attempt.seconds);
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
  int max_plies = 0;
  int megabytes = 256;
  CommandLine line("mate --sfen S | --file FILE...",
                   "Finds the shortest mate by continuous checks for the side to move, or shows that there is none.");
  line.add_options()("sfen", po::value(&sfens)->value_name("TEXT"),
                     "An SFEN, optionally followed by 'moves ...'. May be repeated.");
  line.add_options()("file", po::value(&files)->multitoken()->value_name("FILE..."), "Files with one of those a line.");
  line.add("time", milliseconds, 1, 86'400'000, "Milliseconds of processor time for each problem.");
  line.add("max-plies", max_plies, 0, mate::kMaxMatePlies, "Longer mates do not count; 0 for no limit.");
  line.add("hash", megabytes, 1, 65'536, "The size of the table in MiB.");
  if (!line.parse(arguments)) return;

  std::vector<MateProblem> problems;
  problems.reserve(sfens.size());
  for (const std::string& sfen : sfens) problems.push_back(parse_mate_problem(sfen, ""));
  for (const std::string& file : files) read_mate_problems(file, problems);
  if (problems.empty()) throw Error("no problem was given; use --sfen or --file");
  if (max_plies == 0) max_plies = std::numeric_limits<int>::max();

  mate::Solver solver(static_cast<std::size_t>(megabytes) << 20);
  ProgressBar progress("Solving");
  MateTotals totals;
  Json results = Json::array();
  for (const MateProblem& problem : problems) {
    const mate::TimedSolution attempt =
        mate::solve_within(solver, {problem.position, max_plies, problem.avoid}, milliseconds / 1e3);
    totals.add(attempt);
    if (line.given("json")) {
      results.push_back(attempt_json(problem, attempt));
    } else {
      progress.clear();
      line.print({}, attempt_text(problem, attempt));
    }
    progress.update(totals.problems / static_cast<double>(problems.size()), "{} mates", totals.mates);
  }
  progress.clear();
  Json object = totals.json();
  object["results"] = std::move(results);
  line.print(object, problems.size() > 1 ? totals.text() : "");
}

}  // namespace tokin::cli
