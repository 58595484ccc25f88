#include "engine/formats/kif/kif_variations.h"

#include <utility>

#include "engine/formats/sfen.h"

namespace tokin {

KifVariations::KifVariations(const GameRecord& game, int first_number, Square previous, bool gives_origins)
    : first_number_(first_number), gives_origins_(gives_origins), path_{{game.start, previous}} {
  follow(game);
}

void KifVariations::read(const KifSourceLine& line) {
  if (line.kind == KifLine::kVariation) return open(line);
  if (!play_) return;
  KifPlay& play = *play_;
  try {
    play.game.at_line(line.number, [&] {
      play.read(line);
      if (path_.size() + play.game.record.moves.size() > kMaxGamePlies) throw Error("the variation is too long");
    });
  } catch (const Error& error) {
    add_fault(error.what());
    keep(std::move(play.game.record));
  }
}

void KifVariations::open(const KifSourceLine& line) {
  close();
  std::string_view text = line.value;
  const int number = japanese::take_number(text).value_or(0);
  const int ply = number - first_number_;
  if (size_ > kMaxSize) {
    return add_fault(fmt::format("line {}: the variations have more than {} moves", line.number, kMaxSize));
  }
  if (ply < 0 || ply >= std::ssize(path_)) {
    return add_fault(fmt::format("line {}: no moves lead to {}", line.number, in_quotes(line.text)));
  }
  path_.resize(ply + 1);
  first_line_ = line.number;
  play_.emplace(gives_origins_).start(path_.back().position, path_.back().previous, number);
}

void KifVariations::close() {
  if (!play_) return;
  GameBuilder& game = play_->game;
  try {
    keep(game.finish());
  } catch (const Error& error) {
    add_fault(error.what());
    game.record.outcome.reset();
    keep(std::move(game.record));
  }
}

void KifVariations::keep(GameRecord play) {
  const bool has_ending = play_ && play_->game.has_ended();
  play_.reset();
  for (const std::string& warning : std::exchange(play.warnings, {})) add_fault(warning);
  if (play.moves.empty() && !has_ending) return;
  const std::size_t ply = path_.size() - 1;
  follow(play);
  size_ += 1 + play.moves.size();
  variations_.push_back({ply, std::move(play), has_ending, first_line_});
}

void KifVariations::follow(const GameRecord& play) {
  for (const RecordedMove& move : play.moves) path_.push_back({path_.back().position.after(move.move), move.move.to()});
}

void KifVariations::add_fault(std::string_view message) {
  if (faults_++ == 0) first_fault_ = message;
}

void KifVariations::finish(GameRecord& game) {
  close();
  game.variations = std::move(variations_);
  if (faults_ == 0) return;
  game.warnings.push_back(fmt::format("{}; the variations are kept as far as they can be read{}", first_fault_,
                                      faults_ > 1 ? fmt::format(", and have {} faults in all", faults_) : ""));
}

}  // namespace tokin
