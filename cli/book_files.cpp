#include "cli/book_files.h"

#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/progress.h"
#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/files.h"

namespace tokin::cli {

book::Contents read_books(const std::vector<std::string>& inputs,
                          const std::function<void(book::Contents&, const Game&)>& add_line) {
  book::Contents contents;
  for (const std::string& input : inputs) {
    if (book::format_of_file(input)) {
      add_book(contents, input);
    } else {
      for (const Game& line : book::read_openings(input, kMaxGamePlies)) add_line(contents, line);
    }
  }
  return contents;
}

void add_book(book::Contents& contents, const std::string& path, std::string_view format) {
  ProgressBar progress("Reading");
  book::Book source(path, format);
  contents.add_book(source, [&](double fraction) {
    progress.update(fraction, "{} positions", contents.size() + contents.unknown_positions());
  });
}

BookOutput::BookOutput(CommandLine& line) {
  line.add_options()("out", po::value(&path_)->required()->value_name("FILE"),
                     "The book to write: .db for YaneuraOu's format, .bin for Apery's.");
  line.add("out-format", format_, book::kFormatChoices, "Its format; auto goes by the extension.");
}

book::Format BookOutput::format() const {
  if (extension_of(path_) == "ybb") throw Error("cannot write {}: .ybb books are only read; write a .db book", path_);
  return book::choose_format(path_, format_);
}

Json BookOutput::write(const book::Contents& contents, OutputFile& file,
                       const std::function<void()>& before_commit) const {
  const std::size_t unknown = format() == book::Format::kApery ? 0 : contents.unknown_positions();
  if (unknown > 0) {
    spdlog::warn(
        "{} positions of a .bin book are left out: it stores only their keys, and no known position leads to them; "
        "an opening list among the inputs can give the position that the book starts from",
        unknown);
  }
  if (contents.illegal_moves() > 0) spdlog::warn("{} illegal moves are left out", contents.illegal_moves());
  const book::BookSize size = contents.write(file, format());
  if (size.positions == 0) throw Error("there is no position to write to {}", path_);
  file.finish();
  if (before_commit) before_commit();
  file.commit();
  if (size.blank_scores > 0) {
    spdlog::warn("{} moves without a score stand beside moves with one, so in a .bin book they get the best of those",
                 size.blank_scores);
  }
  return {{"positions", size.positions},
          {"moves", size.moves},
          {"illegal_moves", contents.illegal_moves()},
          {"unknown_positions", unknown}};
}

}  // namespace tokin::cli
