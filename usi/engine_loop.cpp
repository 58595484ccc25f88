#include "usi/engine_loop.h"

#include <limits>

#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "player/configuration.h"
#include "player/log_file.h"
#include "player/player.h"
#include "usi/options.h"
#include "usi/outbox.h"
#include "usi/translation.h"

namespace tokin::usi {
namespace {

class EngineLoop {
 public:
  EngineLoop(Outbox& outbox, std::string name, player::EvaluatorFactory factory)
      : outbox_(outbox),
        name_(std::move(name)),
        player_(std::move(factory),
                {.on_message = [this](const Message& message) { tell(message); },
                 .on_progress = [this](const player::Progress& progress) { report(progress); },
                 .on_answer = [this](const player::Answer& answer) { send(lines_of(answer)); },
                 .on_mate = [this](const mate::Solution& solution) { send(checkmate_line(solution)); }}) {}

  void obey(std::string_view line) {
    const std::string_view command = command_of(line);
    log_.heard(line);
    try {
      dispatch(command, line);
    } catch (const std::exception& error) {
      complain(error);
    }
    // Also after an error, or the GUI would wait for ever. The next go repeats the error, and resigns.
    if (command == "isready") send("readyok");
  }

  // The GUI may be waiting for an answer, so such a command is still obeyed, without its arguments.
  void refuse_long_line(std::string_view command) {
    complain(Error("the line is longer than {} bytes", ByteStream::kMaxLineBytes));
    if (command == "position") game_.reset();
    if (command == "go" || command == "ponderhit" || command == "stop" || command == "isready") obey(command);
  }

 private:
  void send(const std::string& line) {
    outbox_.send(line);
    log_.said(line);
  }

  void send(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) send(line);
  }

  void report(const player::Progress& progress) {
    if (!outbox_.is_backed_up()) send(lines_of(progress));
  }

  void tell(const Message& message) { send(line_of(message)); }
  void complain(const std::exception& error) { tell(message_of(error)); }

  void dispatch(std::string_view command, std::string_view line) {
    if (command == "usi") return introduce();
    if (command == "setoption") return change_option(line);
    if (command == "isready") return get_ready();
    if (command == "usinewgame") return player_.new_game();
    if (command == "position") return set_position(line);
    if (command == "go") return go(line);
    if (command == "ponderhit") return ponder_hit(line);
    if (command == "stop" || command == "gameover") return player_.stop();
    if (!command.empty()) throw Error("{} is not a USI command", in_quotes(command));
  }

  void introduce() {
    send("id name " + name_);
    send("id author The Tokin developers");
    for (const DescribedOption& described : describe({})) send(to_line(described.option));
    send("usiok");
  }

  void change_option(std::string_view line) {
    const SetOption setting = parse_setoption(line);
    configuration_.receive_from_gui(setting.name, setting.value.value_or(""));
    log_.open(configuration_.options().log_file);
  }

  void read_model_settings() {
    configuration_.read_model_settings([this](const Message& message) { tell(message); });
  }

  void get_ready() {
    read_model_settings();
    player_.prepare(configuration_.options());
  }

  void set_position(std::string_view line) {
    game_.reset();
    game_ = parse_game(line);
  }

  // A GUI waits for the answer to a garbled go or ponderhit too, so they run as if they were bare.
  void go(std::string_view line) {
    Go go;
    try {
      go = parse_go(line);
    } catch (const Error& error) {
      complain(error);
    }
    if (!game_) {
      // An earlier go answers first, so that the error is not taken to be about it.
      player_.stop();
      player_.wait();
      complain(Error("the last position command was refused"));
    }
    if (go.depth) tell({Level::kWarning, "depth is ignored, as this search has none; limit it by nodes or movetime"});
    if (!configuration_.has_model_settings()) read_model_settings();
    player_.go(request_of(go, game_), configuration_.options());
  }

  void ponder_hit(std::string_view line) {
    ClockTimes clock;
    try {
      clock = parse_ponderhit(line).clock;
    } catch (const Error& error) {
      complain(error);
    }
    player_.ponder_hit(clock);
  }

  Outbox& outbox_;
  player::LogFile log_;
  std::string name_;
  // Empty after a position that could not be read.
  std::optional<Game> game_ = Game();
  player::Configuration configuration_;
  // Last, as its thread sends until it is destroyed.
  player::Player player_;
};

}  // namespace

void run_engine(std::istream& input, std::ostream& output, const std::string& name, player::EvaluatorFactory factory,
                std::function<void()> on_unread_output) {
  // A tied stream would flush the output from this thread.
  input.tie(nullptr);
  Outbox outbox(output, std::move(on_unread_output));
  EngineLoop loop(outbox, name, std::move(factory));
  // Not a ByteStream, which reads ahead and would wait for lines that the GUI has yet to send.
  const auto buffer = std::make_unique_for_overwrite<char[]>(ByteStream::kMaxLineBytes + 1);
  while (input.getline(buffer.get(), ByteStream::kMaxLineBytes + 1).gcount() > 0 && !input.bad()) {
    // The count includes the line's end, if that was reached.
    const std::string_view line =
        trimmed({buffer.get(), static_cast<std::size_t>(input.gcount()) - (input.good() ? 1 : 0)});
    if (command_of(line) == "quit") return;
    if (input.fail()) {
      loop.refuse_long_line(command_of(line));
      input.clear();
      input.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    } else {
      loop.obey(line);
    }
  }
}

}  // namespace tokin::usi
