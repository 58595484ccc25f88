#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "book/book.h"
#include "engine/rules/game.h"

// The lines that matches and self-play start from. None is a finished game, and there is at least one.
namespace tokin::book {

constexpr int kDefaultOpeningPlies = 24;

// A list with one "startpos moves ...", "position ..." or SFEN a line, in the file's order, each cut after `max_plies`
// of its moves. Blank lines, those that begin with #, and a last word such as "resign" are ignored; any other bad line
// is an Error.
std::vector<Game> read_openings(const std::filesystem::path& path, int max_plies = kDefaultOpeningPlies);

// Up to `count` different lines from the even position, each move drawn by its count, until the book ends or
// `max_plies` are played. A small book gives fewer. The same seed gives the same lines on every platform.
std::vector<Game> draw_openings(Book& book, std::size_t count, std::uint64_t seed,
                                int max_plies = kDefaultOpeningPlies);

// Draws from a .db, .ybb or .bin book, and reads any other file as a list, whole.
std::vector<Game> load_openings(const std::filesystem::path& path, std::size_t count, std::uint64_t seed,
                                int max_plies = kDefaultOpeningPlies);

// As load_openings(), with a list in an order that the seed decides, the same on every platform.
std::vector<Game> shuffled_openings(const std::filesystem::path& path, std::size_t count, std::uint64_t seed,
                                    int max_plies = kDefaultOpeningPlies);

}  // namespace tokin::book
