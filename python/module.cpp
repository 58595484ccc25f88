// tokin._core, whose types are in tokin/_core.pyi. It answers in plain values, and the package gives them names.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "engine/formats/ending_names.h"
#include "engine/formats/record_reader.h"
#include "engine/formats/sfen.h"
#include "engine/mate/dfpn.h"
#include "io/error.h"
#include "io/text.h"
#include "python/engine.h"
#include "python/game_writer.h"

namespace tokin::python {
namespace {

namespace nb = nanobind;

// Set by tokin/_threads.py, which then waits for the calls of daemon threads to return.
std::atomic<bool> is_exiting = false;

// Lets other threads of Python run during work(is_interrupted). Ctrl+C ends it, and so does Python's exit.
template <class Work>
auto without_gil(const Work& work) {
  bool has_signal = false;
  const nb::module_ threading = nb::module_::import_("threading");
  const bool is_main = threading.attr("current_thread")().is(threading.attr("main_thread")());
  const IsInterrupted is_interrupted = [&] {
    // Only the main thread gets signals.
    if (!is_main) return is_exiting.load();
    const nb::gil_scoped_acquire acquire;
    has_signal = has_signal || PyErr_CheckSignals() != 0;
    return has_signal;
  };
  auto result = [&] {
    const nb::gil_scoped_release release;
    return work(is_interrupted);
  }();
  if (has_signal) throw nb::python_error();
  return result;
}

std::string shown(const Message& message) {
  return without_control_codes(message.text + (message.remedy.empty() ? "" : ". " + message.remedy));
}

// The values are bytes, since a file's name need not be UTF-8.
void make_engine(Engine* engine, const std::vector<std::pair<std::string, nb::bytes>>& options,
                 const nb::bytes& default_model, nb::list notices) {
  const auto text_of = [](const nb::bytes& bytes) { return std::string(bytes.c_str(), bytes.size()); };
  OptionValues values;
  for (const auto& [name, value] : options) values.emplace_back(name, text_of(value));
  const std::string model = text_of(default_model);
  const nb::gil_scoped_release release;
  new (engine) Engine(values, model, [&](const Message& message) {
    const nb::gil_scoped_acquire acquire;
    notices.append(shown(message));
  });
}

nb::tuple arrays_of(Evaluations evaluations) {
  auto owned = std::make_unique<Evaluations>(std::move(evaluations));
  Evaluations& result = *owned;
  const nb::capsule owner(owned.release(), [](void* memory) noexcept { delete static_cast<Evaluations*>(memory); });
  const auto array = [&]<class Number>(Number* numbers, std::size_t size) {
    return nb::ndarray<nb::numpy, Number>(numbers, {size}, owner);
  };
  const std::size_t moves = result.offsets.back();
  return nb::make_tuple(array(result.values.data(), result.values.size()),
                        array(result.offsets.data(), result.offsets.size()), array(result.moves.get(), moves),
                        array(result.logits.get(), moves));
}

nb::tuple evaluate(Engine& engine, const std::vector<std::string>& positions) {
  return arrays_of(
      without_gil([&](const IsInterrupted& is_interrupted) { return engine.evaluate(positions, is_interrupted); }));
}

nb::tuple evaluate_packed(Engine& engine, const nb::bytes& positions, bool is_packed_sfen) {
  const std::string_view bytes(positions.c_str(), positions.size());
  const Packing packing = is_packed_sfen ? Packing::kPackedSfen : Packing::kHcp;
  return arrays_of(without_gil(
      [&](const IsInterrupted& is_interrupted) { return engine.evaluate_packed(bytes, packing, is_interrupted); }));
}

nb::list search(Engine& engine, const std::vector<std::string>& positions, int playouts, bool is_wide) {
  nb::list results;
  for (const auto& moves : without_gil([&](const IsInterrupted& is_interrupted) {
         return engine.search(positions, playouts, is_wide, is_interrupted);
       })) {
    nb::list rows;
    for (const auto& [result, prior, line] : moves) {
      const mcts::Verdict verdict = result.verdict;
      std::optional<int> mate;
      if (verdict.proves(mcts::Verdict::kWin)) mate = verdict.plies();
      if (verdict.proves(mcts::Verdict::kLoss)) mate = -verdict.plies();
      rows.append(nb::make_tuple(to_usi(result.move), result.visits, prior, result.value, usi_words(line), mate));
    }
    results.append(rows);
  }
  return results;
}

nb::tuple solve_mate(const std::string& position, double seconds, int max_plies, int megabytes) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kQuickTableBytes = 64 << 10;
  constexpr std::uint64_t kQuickNodes = 2000;
  const Game game = parse_game(position);
  const std::vector<std::uint64_t> repeated = game.keys_on_last_repetition();
  const mate::Problem problem{game.position(), max_plies, repeated};
  const auto [solution, composed] = without_gil([&](const IsInterrupted& is_interrupted) {
    const Clock::time_point start = Clock::now();
    Clock::time_point next_look = start;
    const auto should_stop = [&](std::uint64_t /*nodes*/) {
      const Clock::time_point now = Clock::now();
      if (std::chrono::duration<double>(now - start).count() >= seconds) return true;
      // Taking the GIL can take milliseconds.
      if (now < next_look) return false;
      if (is_interrupted()) return true;
      next_look = now + std::chrono::milliseconds(100);
      return false;
    };
    const auto solve = [&](std::size_t table_bytes, const auto& stops) {
      mate::Solver solver(table_bytes);
      const mate::Solution found = solver.solve(problem, stops);
      return std::pair(found, solver.composed_line(problem, found, stops));
    };
    // Most problems take less time than clearing a large table does.
    bool is_hard = false;
    const auto quick =
        solve(kQuickTableBytes, [&](std::uint64_t nodes) { return is_hard = is_hard || nodes > kQuickNodes; });
    return is_hard ? solve(std::size_t{1 << 20} * megabytes, should_stop) : quick;
  });
  return nb::make_tuple(name_of(solution.conclusion), usi_words(solution.line), solution.is_shortest,
                        composed ? std::optional(usi_words(*composed)) : std::nullopt);
}

// Returns what went wrong with the games instead of calling back, so that Python's warnings come from Python.
class GameReader {
 public:
  GameReader(const std::vector<std::filesystem::path>& paths, const std::string& format)
      : reader_(
            paths, known_format(format), [this](const std::string& text) { skips_.push_back(text); },
            [this](const std::string& text) { warnings_.push_back(text); }) {}

  // The skips and warnings since the last call, and the game, which is None at the end.
  nb::tuple next() {
    const bool has_game = [this] {
      const nb::gil_scoped_release release;
      return reader_.next(record_);
    }();
    return nb::make_tuple(std::exchange(skips_, {}), std::exchange(warnings_, {}),
                          has_game ? nb::object(game()) : nb::none());
  }

 private:
  static std::optional<RecordFormat> known_format(const std::string& name) {
    const std::optional<RecordFormat> format = record_format_named(name);
    if (!format && name != "auto") throw Error("{} is not a format of records", in_quotes(name));
    return format;
  }

  nb::tuple game() const {
    nb::list moves;
    record_.replay([&](const Position& position, const RecordedMove& move) {
      nb::dict visits;
      for (const Candidate& candidate : move.candidates) visits[to_usi(candidate.move).c_str()] = candidate.visits;
      moves.append(nb::make_tuple(to_sfen(position), to_usi(move.move), move.score, move.milliseconds, visits,
                                  move.is_sample, trimmed(move.comment)));
    });
    const std::optional<Outcome>& outcome = record_.outcome;
    return nb::make_tuple(to_sfen(record_.start), moves,
                          outcome ? std::optional(points_for(kBlack, outcome->result)) : std::nullopt,
                          outcome ? ending_name(outcome->ending) : kEndingNames.back(), record_.names, record_.ratings,
                          record_.event, reader_.place());
  }

  std::vector<std::string> skips_;
  std::vector<std::string> warnings_;
  RecordReader reader_;
  GameRecord record_;
};

}  // namespace

// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(_core, module) {
  // Python never frees what a daemon thread holds.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetString(static_cast<PyObject*>(type), shown(message_of(error)).c_str());
        }
      },
      nb::object(nb::module_::import_("tokin.errors").attr("Error")).release().ptr());

  nb::class_<Engine>(module, "Engine")
      .def("__init__", make_engine)
      .def("description", &Engine::description)
      .def("evaluate", evaluate)
      .def("evaluate_packed", evaluate_packed)
      .def("search", search);
  nb::class_<GameReader>(module, "GameReader")
      .def(nb::init<const std::vector<std::filesystem::path>&, const std::string&>())
      .def("next", &GameReader::next);
  nb::class_<GameWriter>(module, "GameWriter")
      .def(nb::init<const std::filesystem::path&, const std::string&>())
      .def("write", &GameWriter::write)
      .def("commit", &GameWriter::commit, nb::call_guard<nb::gil_scoped_release>())
      .def("close", &GameWriter::close);
  module.def("interrupt_other_threads", [] { is_exiting = true; });
  module.def("solve_mate", solve_mate);
  module.def("to_usi", [](std::uint16_t bits) { return to_usi(Move::from_bits(bits)); });
}

}  // namespace tokin::python
