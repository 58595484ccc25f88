#include "csa/game_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "io/output_file.h"

namespace tokin::csa {

GameFile::GameFile(std::filesystem::path folder, std::string game_id)
    : folder_(std::move(folder)), stem_(std::move(game_id)) {
  constexpr std::size_t kMostLetters = 150;
  stem_.resize(std::min(stem_.size(), kMostLetters));
  const auto is_unsafe = [](unsigned char letter) {
    return letter >= 0x80 || (std::isalnum(letter) == 0 && letter != '+' && letter != '-');
  };
  std::ranges::replace_if(stem_, is_unsafe, '_');
  if (stem_.empty()) stem_ = "game";
}

void GameFile::save(std::string_view text) {
  for (;; ++copy_) {
    if (std::error_code unknown; !is_claimed_ && std::filesystem::exists(path(), unknown)) continue;
    OutputFile output(path());
    output.write(text);
    if (is_claimed_) return output.commit();
    is_claimed_ = output.commit_if_new();
    if (is_claimed_) return;
  }
}

std::filesystem::path GameFile::path() const {
  return folder_ / (copy_ == 1 ? stem_ + ".csa" : fmt::format("{}-{}.csa", stem_, copy_));
}

}  // namespace tokin::csa
