#include "python/engine.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <future>
#include <numeric>
#include <thread>

#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/text.h"
#include "mcts/separate_searches.h"

namespace tokin::python {
namespace {

using OptionValue = OptionValues::mapped_type;

template <class Type>
Type value_as(const OptionValue& value, std::string_view wanted) {
  if (!std::holds_alternative<Type>(value)) throw Error("{}", wanted);
  return std::get<Type>(value);
}

void assign(const OptionValue& value, bool& setting, const char* /*help*/) {
  setting = value_as<bool>(value, "True or False");
}
void assign(const OptionValue& value, std::string& setting, const char* /*help*/) {
  setting = value_as<std::string>(value, "a string");
}
void assign(const OptionValue& value, int& setting, int min, int max, const char* /*help*/) {
  const std::string wanted = fmt::format("a whole number from {} to {}", min, max);
  setting = value_as<int>(value, wanted);
  if (setting < min || setting > max) throw Error("{}", wanted);
}
void assign(const OptionValue& value, std::string& setting, std::span<const std::string_view> choices,
            const char* /*help*/) {
  const std::string wanted = fmt::format("one of {}", fmt::join(choices, ", "));
  setting = value_as<std::string>(value, wanted);
  if (std::ranges::count(choices, setting) == 0) throw Error("{}", wanted);
}

void set_option(nn::Settings& network, mcts::Settings& search, const std::string& name, const OptionValue& value) {
  bool exists = false;
  const auto visit = [&](std::string_view declared, auto& setting, const auto&... rest) {
    if (!boost::iequals(declared, name) && !boost::iequals(declared, "DNN_" + name)) return;
    exists = true;
    assign(value, setting, rest...);
  };
  try {
    network.declare(visit);
    search.declare(visit);
  } catch (const Error& wanted) {
    throw Error("{} must be {}", name, wanted.what());
  }
  if (!exists) throw Error("{} is not an option of the network or the search", in_quotes(name));
}

// Calls take(index, game) for each, on all cores.
template <class Take>
void parse_positions(std::span<const std::string> positions, const Take& take) {
  constexpr std::size_t kLeastShare = 500;
  const std::size_t threads =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, positions.size() / kLeastShare + 1);
  const auto parse_share = [&](std::size_t thread) {
    std::size_t index = positions.size() * thread / threads;
    try {
      for (; index < positions.size() * (thread + 1) / threads; ++index) take(index, parse_game(positions[index]));
    } catch (const Error& error) {
      throw Error("position {}: {}", index, error.what());
    }
  };
  std::vector<std::future<void>> shares;
  for (std::size_t thread = 0; thread < threads; ++thread)
    shares.push_back(std::async(std::launch::async, parse_share, thread));
  for (auto& share : shares) share.get();
}

std::vector<SearchedMove> moves_of(const mcts::Search& search) {
  const mcts::Node* const root = search.tree().root();
  std::vector<SearchedMove> moves;
  for (const mcts::RootMove& move : search.root_moves()) {
    // A mate that is seen at once leaves no root.
    const float prior = root == nullptr ? 1 : std::ranges::find(root->children(), move.move, &mcts::Child::move)->prior;
    moves.push_back({move, prior, search.line_after(move.move)});
  }
  return moves;
}

}  // namespace

Engine::Engine(const OptionValues& options, const Notify& notify) {
  nn::Settings network;
  for (const auto& [name, value] : options) set_option(network, search_settings_, name, value);
  const nn::Model model = nn::read_model(network);
  backend_ = nn::make_evaluator(model, network, notify);
  announcement_ = nn::announcement(model, *backend_);
  bulk_ = std::make_unique<nn::BulkEvaluator>(*backend_, /*threads=*/0);
}

Evaluations Engine::evaluate(std::span<const std::string> positions, const IsInterrupted& is_interrupted) {
  const std::size_t count = positions.size();
  // Each is allocated by the thread that parses it, which is faster than one large array from here.
  std::vector<std::unique_ptr<Position>> boards(count);
  Evaluations result{std::vector<float>(count), std::vector<std::int64_t>(count + 1)};
  parse_positions(positions, [&](std::size_t index, const Game& game) {
    boards[index] = std::make_unique<Position>(game.position());
    result.offsets[index + 1] = count_legal_moves(game.position());
  });
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  result.moves = std::make_unique_for_overwrite<std::uint16_t[]>(result.offsets.back());
  result.logits = std::make_unique_for_overwrite<float[]>(result.offsets.back());

  const auto take = [&](std::size_t index, std::span<const Move> moves, const nn::Evaluation& evaluation) {
    result.values[index] = evaluation.value;
    std::ranges::transform(moves, result.moves.get() + result.offsets[index], &Move::bits);
    std::ranges::copy(evaluation.logits, result.logits.get() + result.offsets[index]);
  };
  const std::scoped_lock lock(mutex_);
  const std::size_t block = std::max(backend_->attributes().rough_rate / 2, 8 * backend_->batch_size());
  for (std::size_t first = 0; first < count && !is_interrupted(); first += block) {
    bulk_->evaluate(
        first, std::min(count, first + block), [&](std::size_t index) -> const Position& { return *boards[index]; },
        take);
  }
  return result;
}

std::vector<std::vector<SearchedMove>> Engine::search(std::span<const std::string> positions, int playouts,
                                                      bool is_wide, const IsInterrupted& is_interrupted) {
  constexpr std::size_t kCacheBytes = 256 << 20;
  constexpr std::int64_t kBytesOfAllTrees = std::int64_t{4} << 30;
  if (positions.empty()) return {};
  std::vector<Game> games(positions.size());
  parse_positions(positions, [&](std::size_t index, Game game) { games[index] = std::move(game); });

  const std::scoped_lock lock(mutex_);
  if (!pool_) {
    cache_ = std::make_unique<nn::CachedEvaluator>(*backend_,
                                                   std::min(kCacheBytes, backend_->attributes().largest_cache_bytes()));
    pool_ = std::make_unique<mcts::SearchPool>(*cache_, /*threads=*/0);
  }
  const std::int64_t count = std::ssize(games);
  const mcts::Limits limits{.playouts = playouts,
                            .may_reuse_tree = false,
                            .tree_bytes = kBytesOfAllTrees / std::min(count, pool_->capacity())};
  std::vector<std::vector<SearchedMove>> results(games.size());
  const auto start = [&](std::size_t index, mcts::Search& search) {
    search.start(games[index], search_settings_, limits);
    return true;
  };
  const auto read = [&](std::size_t index, const mcts::Search& search) { results[index] = moves_of(search); };
  mcts::SeparateSearches{games.size(), start, read, is_wide}.run(*pool_, [&] {
    if (is_interrupted()) pool_->cancel();
  });
  return results;
}

}  // namespace tokin::python
