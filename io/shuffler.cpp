#include "io/shuffler.h"

#include <cerrno>
#include <fstream>
#include <utility>

#include "io/error.h"
#include "io/files.h"
#include "io/little_endian.h"
#include "io/part_file.h"
#include "io/prefetch.h"

namespace tokin {
namespace {

using ItemSize = std::uint32_t;

void append_item(std::string& bytes, std::string_view item) {
  append_integer<ItemSize>(bytes, item.size());
  bytes += item;
}

}  // namespace

class Shuffler::Pile {
 public:
  explicit Pile(const std::filesystem::path& neighbour)
      : part_(neighbour), file_(part_.path(), std::ios::in | std::ios::out | std::ios::binary) {
    check();
    // Where an open file can lose its name, not even a kill leaves it behind.
    std::error_code ignored;
    std::filesystem::remove(part_.path(), ignored);
  }

  void add(std::string_view item) {
    constexpr std::size_t kBytesAtOnce = 1 << 16;
    append_item(unwritten_, item);
    if (unwritten_.size() >= kBytesAtOnce) write();
  }

  void move_to(Shuffler& shuffler) {
    write();
    file_.seekg(0);
    check();
    ByteStream stream(file_);
    for (std::string_view size; (size = stream.read(sizeof(ItemSize))).size() == sizeof(ItemSize);) {
      shuffler.add(stream.read(load_integer<ItemSize>(size.data())));
    }
  }

 private:
  void write() {
    file_.write(unwritten_.data(), std::ssize(unwritten_)).flush();
    unwritten_.clear();
    check();
  }

  void check() const {
    if (file_) return;
    throw Error("cannot write {} for the shuffle: {}", path_text(part_.path()), std::generic_category().message(errno));
  }

  PartFile part_;
  std::fstream file_;
  std::string unwritten_;
};

Shuffler::Shuffler(std::filesystem::path neighbour, std::uint64_t seed, std::size_t most_bytes)
    : neighbour_(std::move(neighbour)), random_(seed), most_bytes_(most_bytes) {}

Shuffler::~Shuffler() = default;

std::string_view Shuffler::item_at(std::size_t start) const {
  return {&bytes_[start + sizeof(ItemSize)], load_integer<ItemSize>(&bytes_[start])};
}

void Shuffler::deal(std::string_view item) { piles_[random_() % piles_.size()]->add(item); }

void Shuffler::add(std::string_view item) {
  constexpr std::size_t kPiles = 32;
  // Half of the memory, since a list that grows is held twice for a moment.
  const bool is_full = bytes_.size() + starts_.size() * sizeof(std::size_t) + item.size() > most_bytes_ / 2;
  if (is_full && !starts_.empty()) {
    while (piles_.size() < kPiles) piles_.push_back(std::make_unique<Pile>(neighbour_));
    for (const std::size_t start : std::exchange(starts_, {})) deal(item_at(start));
    std::string().swap(bytes_);
  }
  if (!piles_.empty()) return deal(item);
  starts_.push_back(bytes_.size());
  append_item(bytes_, item);
}

void Shuffler::drain(const std::function<void(std::string_view item)>& take) {
  constexpr std::size_t kItemsAhead = 8;
  // std::shuffle gives another order with each standard library.
  for (std::size_t left = starts_.size(); left > 1; --left) std::swap(starts_[left - 1], starts_[random_() % left]);
  for (std::size_t index = 0; index < starts_.size(); ++index) {
    if (index + kItemsAhead < starts_.size()) prefetch(&bytes_[starts_[index + kItemsAhead]]);
    take(item_at(starts_[index]));
  }
  for (std::unique_ptr<Pile>& pile : piles_) {
    Shuffler part(neighbour_, random_(), most_bytes_);
    std::exchange(pile, nullptr)->move_to(part);
    part.drain(take);
  }
}

}  // namespace tokin
