#include "engine/formats/training/training_records.h"

#include <algorithm>
#include <cstring>

#include "engine/formats/overrule.h"
#include "engine/formats/sfen.h"
#include "engine/formats/training/packed_position.h"
#include "engine/formats/training/scaled_count.h"
#include "engine/formats/training/yaneuraou_move.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/little_endian.h"

namespace tokin {
namespace {

constexpr std::size_t kHcpe3HeaderBytes = 36;
constexpr std::size_t kHcpe3MoveBytes = 6;
constexpr std::size_t kHcpe3CandidateBytes = 4;

constexpr std::array<std::pair<int, Ending>, 3> kEndingFlags = {
    {{4, Ending::kRepetition}, {8, Ending::kDeclaration}, {16, Ending::kMoveLimit}}};

Result stored_result(const GameRecord& record) { return record.outcome ? record.outcome->result : Result::kDraw; }

int stored_score(const RecordedMove& move) { return std::clamp<int>(move.score.value_or(0), -INT16_MAX, INT16_MAX); }

int result_byte(const GameRecord& record) {
  int byte = static_cast<int>(stored_result(record));
  for (const auto& [flag, ending] : kEndingFlags) {
    if (record.outcome && record.outcome->ending == ending) byte |= flag;
  }
  return byte;
}

Outcome outcome_of_byte(char byte) {
  if ((byte & 3) == 3) throw Error("the result is 3, not 0, 1 or 2");
  Outcome outcome{static_cast<Result>(byte & 3), Ending::kUnknown};
  for (const auto& [flag, ending] : kEndingFlags) {
    if ((byte & flag) != 0) outcome.ending = ending;
  }
  return outcome;
}

void append_candidates(std::string& bytes, std::span<const Candidate> candidates) {
  std::uint32_t most = 0;
  for (const Candidate& candidate : candidates) most = std::max(most, candidate.visits);
  append_integer<std::uint16_t>(bytes, candidates.size());
  const std::size_t start = bytes.size();
  bytes.resize(start + candidates.size() * kHcpe3CandidateBytes);
  char* next = &bytes[start];
  for (const Candidate& candidate : candidates) {
    const std::array numbers = {candidate.move.bits(), scaled_to_16_bits(candidate.visits, most)};
    std::memcpy(next, numbers.data(), kHcpe3CandidateBytes);
    next += kHcpe3CandidateBytes;
  }
}

void reset_record(GameRecord& record, std::size_t moves, Outcome outcome, bool has_move_numbers) {
  record.moves.resize(moves);
  record.outcome = outcome;
  for (std::string& name : record.names) name.clear();
  record.ratings = {};
  record.event.clear();
  record.headers.clear();
  record.comments.clear();
  record.ending_milliseconds.reset();
  record.ending_comment.clear();
  record.warnings.clear();
  record.has_introduction = false;
  record.first_bookmarks.clear();
  record.ending_bookmarks.clear();
  record.variations.clear();
  record.has_move_numbers = has_move_numbers;
}

Move checked_move(const Position& position, Move move, int stored_bits) {
  if (is_legal(position, move)) return move;
  if (stored_bits == 0) throw Error("no move is stored for {}", to_sfen(position));
  throw Error("the move code {} is illegal in {}", stored_bits, to_sfen(position));
}

Move load_legal_move(const Position& position, const char* bytes) {
  const auto bits = load_integer<std::uint16_t>(bytes);
  return checked_move(position, Move::from_bits(bits), bits);
}

void reset_move(RecordedMove& recorded, Move move, const char* score) {
  recorded.move = move;
  recorded.score = load_integer<std::int16_t>(score);
  recorded.milliseconds.reset();
  recorded.comment.clear();
  recorded.bookmarks.clear();
  recorded.continuation.clear();
  recorded.candidates.clear();
  recorded.is_sample = true;
}

}  // namespace

void append_hcpe(std::string& bytes, const GameRecord& record) {
  record.replay([&](const Position& position, const RecordedMove& move) {
    if (!move.is_sample) return;
    append_packed(bytes, position, Packing::kHcp);
    append_integer<std::int16_t>(bytes, stored_score(move));
    append_integer<std::uint16_t>(bytes, move.move.bits());
    append_integer<std::uint16_t>(bytes, stored_result(record));
  });
}

void append_psv(std::string& bytes, const GameRecord& record) {
  record.replay([&](const Position& position, const RecordedMove& move) {
    if (!move.is_sample) return;
    append_packed(bytes, position, Packing::kPackedSfen);
    append_integer<std::int16_t>(bytes, stored_score(move));
    append_integer<std::uint16_t>(bytes, to_yaneuraou_move(move.move));
    append_integer<std::uint16_t>(bytes,
                                  record.has_move_numbers ? std::min<int>(position.move_number(), UINT16_MAX) : 0);
    append_integer<std::int8_t>(bytes, 2 * points_for(position.mover(), stored_result(record)) - 1);
    bytes += '\0';
  });
}

void append_hcpe3(std::string& bytes, const GameRecord& record) {
  std::size_t ply = 0;
  record.replay([&](const Position& position, const RecordedMove& move) {
    if (ply % kMaxHcpe3Plies == 0) {
      append_packed(bytes, position, Packing::kHcp);
      append_integer<std::uint16_t>(bytes, std::min(kMaxHcpe3Plies, record.moves.size() - ply));
      append_integer<std::uint16_t>(bytes, result_byte(record));
    }
    ++ply;
    append_integer<std::uint16_t>(bytes, move.move.bits());
    append_integer<std::int16_t>(bytes, stored_score(move));
    const Candidate played{move.move, 1};
    std::span<const Candidate> candidates = move.candidates;
    if (candidates.empty()) candidates = {&played, 1};
    append_candidates(bytes, move.is_sample ? candidates : candidates.first(0));
  });
}

void decode_hcpe(std::string_view bytes, GameRecord& record) {
  record.start = unpack_position(bytes, Packing::kHcp);
  reset_record(record, 1, outcome_of_byte(bytes[36]), false);
  reset_move(record.moves[0], load_legal_move(record.start, &bytes[34]), &bytes[32]);
}

void decode_psv(std::string_view bytes, PsvMoveCode& code, GameRecord& record) {
  const int number = load_integer<std::uint16_t>(&bytes[36]);
  record.start = unpack_position(bytes, Packing::kPackedSfen, std::max(1, number));
  const auto sign = load_integer<std::int8_t>(&bytes[38]);
  if (sign < -1 || sign > 1) throw Error("the result is {}, not 1, 0 or -1", sign);
  const Result result = sign == 0 ? Result::kDraw : win_for(record.mover_at(sign > 0 ? 0 : 1));
  reset_record(record, 1, {result, Ending::kUnknown}, number != 0);
  const int bits = load_integer<std::uint16_t>(&bytes[34]);
  reset_move(record.moves[0], checked_move(record.start, code.decode(bits), bits), &bytes[32]);
  if (auto warning = code.take_warning()) record.warnings.push_back(std::move(*warning));
}

bool may_begin_hcpe3(std::string_view bytes) {
  if (bytes.size() < kHcpe3HeaderBytes + kHcpe3MoveBytes) return false;
  const int moves = load_integer<std::uint16_t>(&bytes[32]);
  return moves > 0 && moves <= kMaxGamePlies && load_integer<std::uint8_t>(&bytes[35]) <= 2 &&
         load_integer<std::uint16_t>(&bytes[kHcpe3HeaderBytes + 4]) <= kMaxLegalMoves;
}

std::size_t hcpe3_size(ByteStream& stream, std::size_t start) {
  std::size_t size = kHcpe3HeaderBytes;
  std::string_view bytes = stream.peek_at(start, size);
  if (bytes.size() < size) return size;
  const int moves = load_integer<std::uint16_t>(&bytes[32]);
  if (moves > kMaxGamePlies) throw Error("a game has {} moves, more than {}", moves, kMaxGamePlies);
  for (int ply = 0; ply < moves; ++ply) {
    size += kHcpe3MoveBytes;
    bytes = stream.peek_at(start, size);
    if (bytes.size() < size) break;
    const int candidates = load_integer<std::uint16_t>(&bytes[size - 2]);
    if (candidates > kMaxLegalMoves)
      throw Error("move {} has {} candidates, which no position has", ply + 1, candidates);
    size += candidates * kHcpe3CandidateBytes;
  }
  return size;
}

void decode_hcpe3(std::string_view bytes, GameRecord& record) {
  record.start = unpack_position(bytes, Packing::kHcp);
  Game game(record.start);
  const Position& position = game.position();
  reset_record(record, load_integer<std::uint16_t>(&bytes[32]), outcome_of_byte(bytes[34]),
               position.key() == Position().key());
  const char* next = bytes.data() + kHcpe3HeaderBytes;
  for (RecordedMove& move : record.moves) {
    reset_move(move, load_legal_move(position, next), next + 2);
    move.candidates.resize(load_integer<std::uint16_t>(next + 4));
    move.is_sample = !move.candidates.empty();
    next += kHcpe3MoveBytes;
    for (Candidate& candidate : move.candidates) {
      const bool was_played = load_integer<std::uint16_t>(next) == move.move.bits();
      candidate = {was_played ? move.move : load_legal_move(position, next), load_integer<std::uint16_t>(next + 2)};
      next += kHcpe3CandidateBytes;
    }
    game.play(move.move);
  }
  if (auto warning = overrule_result(record.outcome, game)) record.warnings.push_back(std::move(*warning));
}

}  // namespace tokin
