#include "train/binding/families.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "io/error.h"

namespace tokin::train {
namespace {

// A fragment's place in the list.
using Index = std::uint32_t;
constexpr Index kNoFragment = UINT32_MAX;
// Where more games than this start from one position, it is an opening, even if some game passes through it.
constexpr std::size_t kMostRestartsAtAPosition = 32;

// A hash multimap from keys to fragments. std::unordered_multimap would take four times the memory, and a shuffled file
// has a fragment for each position.
class FragmentTable {
 public:
  explicit FragmentTable(std::size_t capacity) : first_(std::bit_ceil(2 * capacity), kNoFragment) {
    items_.reserve(capacity);
  }

  void add(std::uint64_t key, Index fragment) {
    items_.push_back({key, fragment, std::exchange(bucket_of(key), static_cast<Index>(items_.size()))});
  }
  // Removes and returns the one that was added last under the key. kNoFragment if there is none.
  Index take(std::uint64_t key) {
    Index& link = next_link(bucket_of(key), key);
    return link == kNoFragment ? kNoFragment : items_[std::exchange(link, items_[link].next)].fragment;
  }
  // Calls should_remove(fragment) for each under the key.
  template <class ShouldRemove>
  void remove_if(std::uint64_t key, ShouldRemove&& should_remove) {
    for (Index* link = &next_link(bucket_of(key), key); *link != kNoFragment; link = &next_link(*link, key)) {
      Item& item = items_[*link];
      if (should_remove(item.fragment)) {
        *link = item.next;
      } else {
        link = &item.next;
      }
    }
  }

 private:
  struct Item {
    std::uint64_t key;
    Index fragment;
    Index next;
  };

  Index& bucket_of(std::uint64_t key) { return first_[key & (first_.size() - 1)]; }
  // From `start` on, the first link that leads to an item with the key, or ends the chain.
  Index& next_link(Index& start, std::uint64_t key) {
    Index* link = &start;
    while (*link != kNoFragment && items_[*link].key != key) link = &items_[*link].next;
    return *link;
  }

  std::vector<Index> first_;
  std::vector<Item> items_;
};

// Union-find over the fragments. A family's root is the start of its oldest game.
class Families {
 public:
  explicit Families(Fragments all) : all_(std::move(all)), parents_(all_.list.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    const std::vector<Index> beginnings = join_fragments_into_games();
    join_copies_of_games();
    join_restarts(beginnings);
  }

  std::vector<std::uint32_t> hash_by_sample() {
    std::vector<std::uint32_t> hashes;
    hashes.reserve(std::transform_reduce(all_.list.begin(), all_.list.end(), std::size_t{0}, std::plus(),
                                         [](const Fragment& fragment) { return fragment.samples; }));
    for (Index index = 0; index < size(); ++index) {
      const Fragment& root = all_.list[root_of(index)];
      const auto hash = root.is_of_entries ? static_cast<std::uint32_t>(root.landmark) : root.record_hash;
      hashes.insert(hashes.end(), all_.list[index].samples, hash);
    }
    return hashes;
  }

 private:
  Index size() const { return all_.list.size(); }

  Index root_of(Index index) {
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }

  // False if they were of one family already. A root's landmark is its whole family's.
  bool join(Index descendant, Index ancestor) {
    const Index joining = root_of(descendant);
    const Index root = root_of(ancestor);
    parents_[joining] = root;
    all_.list[root].landmark = std::max(all_.list[root].landmark, all_.list[joining].landmark);
    return joining != root;
  }

  // Gives each fragment one predecessor that ends where it starts and has its result, and no two the same one. Joining
  // all that meet in a position would make one family of everything, through the openings.
  // Returns the fragments at which a game may begin.
  std::vector<Index> join_fragments_into_games() {
    FragmentTable ends(size());
    for (Index index = 0; index < size(); ++index) {
      ends.add(all_.list[index].end + static_cast<int>(all_.list[index].result), index);
    }
    std::vector<Index> beginnings;
    std::vector<bool> is_loop(size());
    for (Index index = 0; index < size(); ++index) {
      const Index earlier = ends.take(all_.list[index].start + static_cast<int>(all_.list[index].result));
      if (earlier == kNoFragment) {
        beginnings.push_back(index);
      } else if (!join(index, earlier)) {
        is_loop[root_of(index)] = true;
      }
    }
    // A repetition can close into a loop of its own, which meets the rest of its game at any of its positions.
    for (Index index = 0; index < size(); ++index) {
      if (is_loop[root_of(index)]) beginnings.push_back(index);
    }
    return beginnings;
  }

  // The same game may come twice, also in two formats.
  void join_copies_of_games() {
    std::vector<Index> games;
    for (Index index = 0; index < size(); ++index) {
      if (parents_[index] == index) games.push_back(index);
    }
    FragmentTable landmarks(games.size());
    for (const Index game : games) {
      const std::uint64_t landmark = all_.list[game].landmark;
      if (const Index copy = landmarks.take(landmark); copy != kNoFragment) join(game, copy);
      landmarks.add(landmark, game);
    }
  }

  // A game that begins where another one has been is a restart of the first such game.
  void join_restarts(std::span<const Index> beginnings) {
    FragmentTable starts(beginnings.size());
    for (const Index index : beginnings) {
      if (!all_.list[index].starts_near_initial_position) starts.add(all_.list[index].start, index);
    }
    const auto visit = [&](Index game, std::uint64_t position) {
      std::size_t count = 0;
      starts.remove_if(position, [&](Index /*restart*/) {
        ++count;
        return false;
      });
      if (count == 0) return;
      starts.remove_if(position,
                       [&](Index restart) { return count > kMostRestartsAtAPosition || join(restart, game); });
    };
    std::span<const std::uint64_t> inner(all_.inner_positions);
    for (Index index = 0; index < size(); ++index) {
      const Fragment& fragment = all_.list[index];
      for (const std::uint64_t position : inner.first(fragment.inner_positions)) {
        // A repetition of its own start does not make it the parent of other games from that opening.
        if (position != fragment.start) visit(index, position);
      }
      inner = inner.subspan(fragment.inner_positions);
      if (fragment.end != fragment.start) visit(index, fragment.end);
    }
  }

  Fragments all_;
  std::vector<Index> parents_;
};

// Frees each part once it is copied.
template <class Item>
std::vector<Item> concatenated(std::span<Fragments* const> files, std::vector<Item> Fragments::*member) {
  std::size_t size = 0;
  for (const Fragments* file : files) size += (file->*member).size();
  std::vector<Item> all;
  all.reserve(size);
  for (Fragments* file : files) {
    const std::vector<Item> part = std::exchange(file->*member, {});
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace

std::vector<std::uint32_t> family_hashes(std::span<Fragments* const> files) {
  Fragments all{concatenated(files, &Fragments::list), concatenated(files, &Fragments::inner_positions)};
  if (all.list.size() >= kNoFragment) throw Error("the data has more than {} games and entries", kNoFragment - 1);
  return Families(std::move(all)).hash_by_sample();
}

}  // namespace tokin::train
