#include "usi/messages.h"

#include <algorithm>
#include <initializer_list>

#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin::usi {
namespace {

constexpr std::string_view kEmptyValue = "<empty>";

// The words after the command word.
class MessageReader {
 public:
  explicit MessageReader(std::string_view line) : words_(split_words(line)) {}

  bool done() const { return next_ >= words_.size(); }
  std::string_view peek() const { return done() ? std::string_view() : words_[next_]; }
  std::string_view take() { return done() ? std::string_view() : words_[next_++]; }

  bool accept(std::string_view word) {
    if (peek() != word) return false;
    ++next_;
    return true;
  }

  std::optional<std::int64_t> optional_number() {
    const auto value = parse_integer<std::int64_t>(peek());
    if (value) ++next_;
    return value;
  }

  std::int64_t number(std::string_view name) {
    if (const auto value = optional_number()) return *value;
    throw Error("{}: {} needs a whole number, not {}", words_[0], name, in_quotes(peek()));
  }

  // As many as there are.
  std::vector<Move> moves() {
    std::vector<Move> found;
    try {
      for (; !done(); ++next_) found.push_back(parse_usi_move(peek()));
    } catch (const Error&) {
      return found;
    }
    return found;
  }

  // Up to one of the keywords or the end, with the spaces inside it as they were.
  std::string phrase(std::initializer_list<std::string_view> keywords = {}) {
    const std::size_t first = next_;
    while (!done() && std::ranges::find(keywords, peek()) == keywords.end()) ++next_;
    if (next_ == first) return {};
    return {words_[first].data(), words_[next_ - 1].data() + words_[next_ - 1].size()};
  }

 private:
  std::vector<std::string_view> words_;
  std::size_t next_ = 1;
};

// Each visits a message's numbers with their words, in the order in which they are written.
constexpr auto kVisitClock = [](auto& clock, const auto& visit) {
  visit("btime", clock.time[kBlack]);
  visit("wtime", clock.time[kWhite]);
  visit("byoyomi", clock.byoyomi);
  visit("binc", clock.increment[kBlack]);
  visit("winc", clock.increment[kWhite]);
};
constexpr auto kVisitInfo = [](auto& info, const auto& visit) {
  visit("depth", info.depth);
  visit("seldepth", info.seldepth);
  visit("time", info.time);
  visit("nodes", info.nodes);
  visit("nps", info.nps);
  visit("hashfull", info.hashfull);
  visit("multipv", info.multipv);
};

auto number_writer(std::string& line) {
  return [&line](std::string_view name, const std::optional<std::int64_t>& number) {
    if (number) line += fmt::format(" {} {}", name, *number);
  };
}

std::optional<Score> read_score(MessageReader& reader) {
  Score score{.is_mate = reader.accept("mate")};
  if (!score.is_mate && !reader.accept("cp")) return std::nullopt;
  if (const auto number = reader.optional_number()) {
    constexpr std::int64_t kLargest = 1'000'000'000;
    score.value = static_cast<int>(std::clamp(*number, -kLargest, kLargest));
  } else if (score.is_mate && (reader.peek() == "+" || reader.peek() == "-")) {
    score.value = reader.take() == "+" ? Score::kUnknownMateDistance : -Score::kUnknownMateDistance;
  } else {
    return std::nullopt;
  }
  if (reader.accept("lowerbound")) score.bound = Score::Bound::kLower;
  if (reader.accept("upperbound")) score.bound = Score::Bound::kUpper;
  return score;
}

std::string read_value(const std::string& text) { return text == kEmptyValue ? "" : text; }
std::string_view written_value(std::string_view value) { return value.empty() ? kEmptyValue : value; }

}  // namespace

std::string_view command_of(std::string_view line) {
  line = trimmed(line);
  return line.substr(0, line.find_first_of(" \t"));
}

Go parse_go(std::string_view line) {
  Go go;
  for (MessageReader reader(line); !reader.done();) {
    const std::string_view word = reader.take();
    kVisitClock(go.clock, [&](std::string_view name, auto& number) {
      if (word == name) number = reader.number(name);
    });
    if (word == "movetime") go.movetime = reader.number(word);
    if (word == "nodes") go.nodes = reader.number(word);
    if (word == "depth") go.depth = reader.optional_number();
    if (word == "infinite") go.infinite = true;
    if (word == "ponder") go.ponder = true;
    if (word == "searchmoves") go.searchmoves = reader.moves();
    if (word == "mate") {
      go.mate = true;
      go.movetime = reader.optional_number();
      go.infinite = !go.movetime;
    }
  }
  // Far beyond any use, and far enough from the ends of the type for sums and products.
  const auto bound = [](std::string_view /*name*/, std::optional<std::int64_t>& number) {
    constexpr std::int64_t kLargest = 1'000'000'000'000'000;
    if (number) number = std::clamp(*number, -kLargest, kLargest);
  };
  kVisitClock(go.clock, bound);
  bound("movetime", go.movetime);
  bound("nodes", go.nodes);
  return go;
}

PonderHit parse_ponderhit(std::string_view line) { return {parse_go(line).clock}; }

BestMove parse_bestmove(std::string_view line) {
  MessageReader reader(line);
  if (reader.accept("resign")) return {BestMove::Kind::kResign};
  if (reader.accept("win")) return {BestMove::Kind::kWin};
  BestMove best{.move = parse_usi_move(reader.take())};
  // Some engines write "ponder (none)" or "ponder resign".
  if (reader.accept("ponder")) {
    if (const auto moves = reader.moves(); !moves.empty()) best.ponder = moves[0];
  }
  return best;
}

Option parse_option(std::string_view line) {
  MessageReader reader(line);
  Option option;
  if (reader.accept("name")) option.name = reader.phrase({"type"});
  if (reader.accept("type")) option.type = reader.take();
  if (option.name.empty() || option.type.empty()) throw Error("{} lacks a name or a type", in_quotes(line));
  const bool is_text = option.type == "string" || option.type == "filename";
  while (!reader.done()) {
    const std::string_view word = reader.take();
    if (word == "default") {
      option.default_value = read_value(is_text ? reader.phrase() : reader.phrase({"min", "max", "var"}));
    }
    if (word == "min") option.min = reader.optional_number();
    if (word == "max") option.max = reader.optional_number();
    if (word == "var") option.choices.push_back(reader.phrase({"var", "default"}));
  }
  return option;
}

SetOption parse_setoption(std::string_view line) {
  MessageReader reader(line);
  SetOption setting;
  if (reader.accept("name")) setting.name = reader.phrase({"value"});
  if (setting.name.empty()) throw Error("{} is not 'setoption name NAME value VALUE'", in_quotes(line));
  if (reader.accept("value")) setting.value = read_value(reader.phrase());
  return setting;
}

SetOption parse_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  SetOption setting{std::string(trimmed(text.substr(0, equals)))};
  if (setting.name.empty() || text.find_first_of("\r\n") != std::string_view::npos) {
    throw Error("the option {} is not NAME=VALUE on one line", in_quotes(text));
  }
  if (equals != std::string_view::npos) setting.value = read_value(std::string(trimmed(text.substr(equals + 1))));
  return setting;
}

Info parse_info(std::string_view line) {
  Info info;
  for (MessageReader reader(line); !reader.done();) {
    const std::string_view word = reader.take();
    kVisitInfo(info, [&](std::string_view name, auto& number) {
      if (word == name) number = reader.optional_number();
    });
    if (word == "score") info.score = read_score(reader);
    if (word == "pv") info.pv = reader.moves();
    if (word == "string") info.text = reader.phrase();
  }
  return info;
}

std::string to_line(const Go& go) {
  std::string line = go.ponder ? "go ponder" : "go";
  const auto write = number_writer(line);
  kVisitClock(go.clock, write);
  write(go.mate ? "mate" : "movetime", go.movetime);
  write("nodes", go.nodes);
  write("depth", go.depth);
  if (go.mate && !go.movetime) line += " mate";
  if (go.infinite) line += " infinite";
  if (!go.searchmoves.empty()) line += " searchmoves " + to_usi(go.searchmoves);
  return line;
}

std::string to_line(const PonderHit& hit) {
  std::string line = "ponderhit";
  kVisitClock(hit.clock, number_writer(line));
  return line;
}

std::string to_line(const Info& info) {
  std::string line = "info";
  kVisitInfo(info, number_writer(line));
  if (info.score) {
    line += fmt::format(" score {} {}", info.score->is_mate ? "mate" : "cp", info.score->value);
    if (info.score->bound == Score::Bound::kLower) line += " lowerbound";
    if (info.score->bound == Score::Bound::kUpper) line += " upperbound";
  }
  if (!info.pv.empty()) line += " pv " + to_usi(info.pv);
  if (!info.text.empty()) line += " string ";
  for (const unsigned char byte : info.text) line += byte < ' ' ? ' ' : byte > '~' ? '?' : static_cast<char>(byte);
  return line;
}

std::string to_line(const BestMove& best) {
  if (best.kind != BestMove::Kind::kMove) return best.kind == BestMove::Kind::kWin ? "bestmove win" : "bestmove resign";
  return "bestmove " + to_usi(best.move) + (best.ponder ? " ponder " + to_usi(best.ponder) : "");
}

std::string to_line(const Option& option) {
  std::string line = fmt::format("option name {} type {}", option.name, option.type);
  if (option.type != "button") line += fmt::format(" default {}", written_value(option.default_value));
  number_writer(line)("min", option.min);
  number_writer(line)("max", option.max);
  for (const std::string& choice : option.choices) line += " var " + choice;
  return line;
}

std::string to_line(const SetOption& setting) {
  if (!setting.value) return "setoption name " + setting.name;
  return fmt::format("setoption name {} value {}", setting.name, written_value(*setting.value));
}

}  // namespace tokin::usi
