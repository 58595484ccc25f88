#include "book/openings.h"

#include "engine/formats/sfen.h"
#include "io/files.h"
#include "tests/support/errors.h"
#include "tests/support/scratch_folder.h"

namespace tokin::book {
namespace {

TEST(Openings, ReadsEveryFormOfLineAndCutsIt) {
  const test::ScratchFolder folder;
  const auto path = folder.write(u8"開始局面.TXT",
                                 "\xEF\xBB\xBF# comment\r\nstartpos moves 7g7f 3c3d 2g2f \r\n\r\n"
                                 "position startpos moves 2g2f\r\nsfen 4k4/9/9/9/9/9/9/9/4K4 w G 24");
  std::vector<std::string> lines;
  for (const Game& opening : read_openings(path, 2)) lines.push_back(to_usi(opening));
  EXPECT_THAT(lines, testing::ElementsAre("startpos moves 7g7f 3c3d", "startpos moves 2g2f",
                                          "sfen 4k4/9/9/9/9/9/9/9/4K4 w G 24"));
}

TEST(Openings, ALastWordIsIgnored) {
  const test::ScratchFolder folder;
  const auto openings = read_openings(folder.write("list.sfen", "position startpos moves 2g2f 8c8d 2f2e 8d8e resign"));
  EXPECT_EQ(to_usi(openings.at(0)), "startpos moves 2g2f 8c8d 2f2e 8d8e");
}

TEST(Openings, NamesTheFileAndLineOfAFault) {
  const test::ScratchFolder folder;
  const auto read = [&](const std::string& text) { return read_openings(folder.write("list.txt", text)); };
  EXPECT_ERROR(read("startpos\n\nstartpos moves 7g7e\n"), "list.txt: line 3: move 1: 7g7e is illegal");
  EXPECT_ERROR(read("4k4/4G4/4P4/9/9/9/9/9/4K4 w - 1"), "line 1: the game is already over");
  EXPECT_ERROR(read("# nothing\n"), "list.txt: there is no opening");
  EXPECT_ERROR(read("\xFF\xFEs"), "UTF-16");
  EXPECT_ERROR(read(std::string(ByteStream::kMaxLineBytes + 1, 'x')), "list.txt: line 1: the line is longer than");
  EXPECT_ERROR(read_openings(folder.path() / "absent"), "cannot open");
}

}  // namespace
}  // namespace tokin::book
