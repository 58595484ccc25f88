#include "engine/formats/game_builder.h"

#include "engine/formats/overrule.h"
#include "engine/formats/ratings.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"

namespace tokin {
namespace {

constexpr std::size_t kMaxLeadingLines = 10'000;

}  // namespace

std::optional<std::int64_t> parse_thousandths(std::string_view text) {
  const std::size_t point = std::min(text.size(), text.find('.'));
  std::string fraction(text.substr(std::min(text.size(), point + 1), 3));
  fraction.resize(3, '0');
  const auto whole = parse_integer<int>(text.substr(0, point));
  const auto part = parse_integer<unsigned>(fraction);
  if (!whole || !part) return std::nullopt;
  return std::int64_t{*whole} * 1000 + (text.starts_with('-') ? -1 : 1) * static_cast<int>(*part);
}

std::optional<double> parse_rating(std::string_view text) {
  const auto thousandths = parse_thousandths(text);
  return thousandths ? std::optional(static_cast<double>(*thousandths) / 1000) : std::nullopt;
}

void hand_over_the_rest(Setup& setup, Color color) {
  for (const PieceType type : kHandOrder) {
    const auto is_of_type = [&](Piece piece) { return unpromoted(type_of(piece)) == type; };
    const int elsewhere = std::ranges::count_if(setup.board, is_of_type) + setup.hands[opponent(color)][type];
    setup.hands[color][type] = std::max(setup.hands[color][type], kPiecesInSet[type] - elsewhere);
  }
}

void GameBuilder::add_header(std::string_view key, std::string_view value) {
  if (record.headers.size() == kMaxLeadingLines) throw Error("the game has more than {} headers", kMaxLeadingLines);
  record.headers.push_back({std::string(key), std::string(value)});
}

void GameBuilder::add_comment(std::string_view text) {
  if (has_ended_ || !record.moves.empty()) {
    (has_ended_ ? record.ending_comment : record.moves.back().comment).append(text) += '\n';
  } else if (record.comments.size() < kMaxLeadingLines) {
    record.comments.emplace_back(text);
  } else {
    throw Error("more than {} comments come before the moves", kMaxLeadingLines);
  }
}

void GameBuilder::add_bookmark(std::string_view name) {
  std::string& at_latest_move = record.moves.empty() ? record.first_bookmarks : record.moves.back().bookmarks;
  (has_ended_ ? record.ending_bookmarks : at_latest_move).append(name) += '\n';
}

void GameBuilder::warn(std::string_view text) {
  constexpr std::size_t kMaxWarnings = 1000;
  if (record.warnings.size() == kMaxWarnings) throw Error("the game has more than {} faults", kMaxWarnings);
  record.warnings.push_back(with_line(text));
}

void GameBuilder::start(Game game) {
  game_ = std::move(game);
  record.start = game_.start();
  for (const Move move : game_.moves()) record.moves.push_back({.move = move});
  has_started_ = true;
}

void GameBuilder::play(Move move, std::string_view text, PieceType type, Square to) {
  if (has_foul()) {
    // Some sites allow an ignored check, and end the game when the king is taken.
    if (has_ended_ || to == kNoSquare || to != king_after_foul_) throw Error("{}", foul_);
    return end(mover_loses(Ending::kIllegalMove));
  }
  if (has_ended_) throw Error("the move {} comes after the end of the game", in_quotes(text));
  if (record.moves.size() >= kMaxGamePlies) throw Error("the game has more than {} moves", kMaxGamePlies);
  if (is_legal(position(), move)) {
    record.moves.push_back({.move = move});
    game_.play(move);
  } else {
    foul_ = with_line(fmt::format("{} is illegal in {}", in_quotes(text), to_sfen(position())));
    king_after_foul_ = type == kKing ? to : position().king_square(position().mover());
  }
}

void GameBuilder::end(std::optional<Outcome> outcome) {
  if (!record.outcome) record.outcome = outcome;
  has_ended_ = true;
}

void GameBuilder::end_in_unknown_way(std::string_view text) {
  if (has_foul()) return end(mover_loses(Ending::kIllegalMove));
  warn(fmt::format("the ending {} is unknown; the moves are kept", in_quotes(text)));
  end(std::nullopt);
}

GameRecord GameBuilder::finish(std::optional<Outcome> server_verdict) {
  std::optional<Outcome>& outcome = record.outcome;
  if (server_verdict) outcome = server_verdict;
  const auto pass_on = [this](const std::optional<std::string>& warning) {
    if (warning) record.warnings.push_back(with_line(*warning));
  };
  if (has_foul()) {
    const bool is_unexplained_loss =
        outcome == mover_loses(Ending::kUnknown) || outcome == mover_loses(Ending::kAbnormal);
    if (!outcome || (outcome->ending != Ending::kIllegalMove && !is_unexplained_loss)) throw Error("{}", foul_);
    outcome = mover_loses(Ending::kIllegalMove);
    record.warnings.push_back(
        fmt::format("{}; it is left out, and {} loses by it", foul_, color_name(position().mover())));
  }
  // If the record has no ending, the rules supply the result without a warning.
  if (!outcome && !has_ended_) outcome = game_.outcome();
  pass_on(overrule_result(outcome, game_));
  if (!server_verdict) pass_on(overrule_declaration(outcome, position()));
  pass_on(overlooked_repetition(game_));
  for (const Color color : {kBlack, kWhite}) {
    if (!record.ratings[color]) record.ratings[color] = rating_in_text(record, color);
  }
  return std::move(record);
}

std::string GameBuilder::with_line(std::string_view text) const {
  return line_ == 0 ? std::string(text) : fmt::format("line {}: {}", line_, text);
}

}  // namespace tokin
