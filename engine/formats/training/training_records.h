#pragma once

#include <string>
#include <string_view>

#include "engine/formats/record.h"
#include "engine/formats/training/psv_move_code.h"
#include "io/files.h"

// hcpe, psv and hcpe3 as bytes. The formats have no way to say "unknown": a missing score is written as 0 and a missing
// result as a draw. The decoders check every move, and reuse the memory of the record that they fill.
namespace tokin {

constexpr std::size_t kHcpeBytes = 38;
constexpr std::size_t kPsvBytes = 40;
// The longest game that dlshogi's trainer takes.
constexpr std::size_t kMaxHcpe3Plies = 513;

// One entry for each move that is a sample.
void append_hcpe(std::string& bytes, const GameRecord& record);
void append_psv(std::string& bytes, const GameRecord& record);
// A sample without candidates gets its own move as the only one; visits are scaled down to fit 16 bits. A game of more
// than kMaxHcpe3Plies moves becomes several.
void append_hcpe3(std::string& bytes, const GameRecord& record);

// `bytes` is exactly one entry.
void decode_hcpe(std::string_view bytes, GameRecord& record);
void decode_psv(std::string_view bytes, PsvMoveCode& code, GameRecord& record);

// The size of the game that begins `start` bytes ahead, which may be more than the stream has left. Throws if the
// counts are impossible.
std::size_t hcpe3_size(ByteStream& stream, std::size_t start);
// A quick test of the first bytes, which every hcpe3 game with a move passes and nearly all else fails.
bool may_begin_hcpe3(std::string_view bytes);
// `bytes` is one game, of the size that hcpe3_size() gave.
void decode_hcpe3(std::string_view bytes, GameRecord& record);

}  // namespace tokin
