#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace tokin {

// Puts any number of items in random order, with every order as likely as any other. Those that do not fit the memory
// are dealt at random into piles on disk, and each pile is then shuffled in the same way.
class Shuffler {
 public:
  // The piles lie beside the file `neighbour`. The same seed and memory give the same order on every platform.
  Shuffler(std::filesystem::path neighbour, std::uint64_t seed, std::size_t most_bytes);
  Shuffler(const Shuffler&) = delete;
  ~Shuffler();

  void add(std::string_view item);
  // Call it once.
  void drain(const std::function<void(std::string_view item)>& take);

 private:
  class Pile;

  std::string_view item_at(std::size_t start) const;
  void deal(std::string_view item);

  std::filesystem::path neighbour_;
  std::mt19937_64 random_;
  std::size_t most_bytes_;
  // Each item behind its size.
  std::string bytes_;
  std::vector<std::size_t> starts_;
  // Empty while the memory suffices.
  std::vector<std::unique_ptr<Pile>> piles_;
};

}  // namespace tokin
