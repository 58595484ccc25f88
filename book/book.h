#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "book/entry.h"
#include "engine/rules/game.h"

namespace tokin::book {

// YaneuraOu's books are text or binary, which their first bytes show.
enum class Format { kApery, kYaneuraOu };

constexpr std::array<std::string_view, 3> kFormatChoices = {"auto", "apery", "yaneuraou"};

// By the extension: .bin, .db or .ybb. Throws for that of a book which is not read.
std::optional<Format> format_of_file(const std::filesystem::path& path);
// By one of kFormatChoices. Throws if that is "auto" and the extension does not tell.
Format choose_format(const std::filesystem::path& path, std::string_view choice);

// Removes the moves that are illegal, and sets an illegal reply to Move{}.
void keep_legal(const Position& position, std::vector<Entry>& entries);

struct Settings {
  static constexpr int kNoLimit = 1'000'000;

  bool own_book = false;
  std::string file = "book.bin";
  std::string format = "auto";
  bool best_move = true;
  int max_ply = kNoLimit;
  int min_score = -3000;
  int score_margin = 30;
  bool turned_board = true;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("OwnBook", own_book, "Play from the opening book.");
    visit("Book_File", file, "A YaneuraOu (.db, .ybb) or Apery (.bin) book.");
    visit("Book_Format", format, kFormatChoices, "The book's format; auto goes by the extension.");
    visit("Best_Book_Move", best_move, "Play the move with the highest count; if false, draw one by the counts.");
    visit("Max_Book_Ply", max_ply, 0, kNoLimit, "The last move number at which the book is used.");
    visit("Min_Book_Score", min_score, -kNoLimit, kNoLimit, "Leave out book moves with a lower score.");
    visit("Book_Score_Margin", score_margin, 0, kNoLimit, "Leave out book moves more than this below the best score.");
    visit("Book_Turned_Board", turned_board, "Also look for the position with the board turned and the sides swapped.");
  }
};

// An opening book, which stays on disk. For one thread. Every Error names the file; a large book can still throw one
// when it is probed, as its lines are not checked beforehand.
class Book {
 public:
  // A large book is read in the background, and a probe waits for that. Given one of these, it waits only for a
  // position that is not in its sorted place, and only until this returns true.
  using GivesUp = std::function<bool()>;

  explicit Book(const std::filesystem::path& path, std::string_view format = "auto");

  const std::string& name() const { return name_; }

  // The legal moves that the book has, best first. A reply that is not legal is Move{}.
  std::vector<Entry> probe(const Position& position, bool try_turned_board = true, const GivesUp& gives_up = {});

  // Empty when out of the book. Follows all settings but own_book, file and format, which are the caller's.
  // A move that the search would judge as a repetition, lost or drawn, is left for the search to weigh.
  std::optional<Entry> choose(const Game& game, const Settings& settings, std::mt19937_64& random,
                              const GivesUp& gives_up = {});

  void read_all(const EntryVisitor& visit);

 private:
  std::vector<Entry> legal_entries(const Position& position);

  std::string name_;
  std::unique_ptr<EntrySource> source_;
};

}  // namespace tokin::book
