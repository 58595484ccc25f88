#include "python/engine.h"

#include <future>
#include <numeric>
#include <set>

#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/cores.h"
#include "io/error.h"
#include "io/program.h"
#include "io/text.h"
#include "mcts/separate_searches.h"
#include "nn/quantization.h"
#include "player/configuration.h"

namespace tokin::python {
namespace {

// The declared name of an option of the network or the search.
std::string declared_name(const std::string& name) {
  player::Options options;
  const std::vector<Setting> settings = settings_of(options.network, options.search);
  for (const char* prefix : {"", "DNN_"}) {
    if (const std::optional<Setting> setting = find_setting(settings, prefix + name)) return setting->name();
  }
  throw Error("{} is not an option of the network or the search", in_quotes(name));
}

// Calls read(index) for each, on all cores.
void read_positions(std::size_t count, const std::function<void(std::size_t)>& read) {
  constexpr std::size_t kLeastShare = 500;
  const std::size_t threads = std::clamp<std::size_t>(usable_cores(), 1, count / kLeastShare + 1);
  const auto read_share = [&](std::size_t thread) {
    std::size_t index = count * thread / threads;
    try {
      for (; index < count * (thread + 1) / threads; ++index) read(index);
    } catch (const Error& error) {
      throw Error("position {}: {}", index, error.what());
    }
  };
  std::vector<std::future<void>> shares;
  for (std::size_t thread = 0; thread < threads; ++thread)
    shares.push_back(std::async(std::launch::async, read_share, thread));
  for (auto& share : shares) share.get();
}

std::vector<SearchedMove> moves_of(const mcts::Search& search) {
  const mcts::Node* const root = search.graph().root();
  std::vector<SearchedMove> moves;
  for (const mcts::RootMove& move : search.root_moves()) {
    // A mate that is seen at once leaves no root.
    const float prior = root == nullptr ? 1 : std::ranges::find(root->children(), move.move, &mcts::Child::move)->prior;
    moves.push_back({move, prior, search.line_after(move.move)});
  }
  return moves;
}

}  // namespace

Engine::Engine(const OptionValues& values, const std::string& default_model, const Notify& notify) {
  set_packages_folder(std::filesystem::path(default_model).parent_path().parent_path());
  player::Configuration configuration;
  std::set<std::string> given;
  for (const auto& [name, value] : values) {
    const std::string declared = declared_name(name);
    if (!given.insert(declared).second) throw Error("{} is given twice", declared);
    configuration.choose(declared, value, name);
    may_extend_ = may_extend_ || declared.starts_with("Search_Extension");
  }
  if (configuration.options().network.model.empty()) configuration.choose("DNN_Model", default_model);
  configuration.read_model_settings(notify);
  const player::Options options = configuration.options();
  search_settings_ = options.search;
  const nn::Model model = nn::read_model(options.network);
  backend_ = nn::make_evaluator(model, options.network, notify);
  announcement_ = nn::announcement(model, *backend_);
  if (model.network && backend_->attributes().shares_cores) {
    nn::Settings exact = options.network.for_inspection();
    exact.backend = "cpu";
    if (exact.cpu_precision != nn::cpu_precision_for(*model.network, options.network))
      exact_backend_ = nn::make_evaluator(model, exact, notify);
  }
  bulk_ = std::make_unique<nn::BulkEvaluator>(exact_backend_ ? *exact_backend_ : *backend_, /*threads=*/0);
}

Evaluations Engine::evaluate(std::span<const std::string> positions, const IsInterrupted& is_interrupted) {
  return evaluate_each(
      positions.size(), [&](std::size_t index) { return parse_game(positions[index]).position(); }, is_interrupted);
}

Evaluations Engine::evaluate_packed(std::string_view positions, Packing packing, const IsInterrupted& is_interrupted) {
  const auto unpack = [&](std::size_t index) {
    return unpack_position(positions.substr(index * kPackedPositionBytes), packing);
  };
  return evaluate_each(positions.size() / kPackedPositionBytes, unpack, is_interrupted);
}

Evaluations Engine::evaluate_each(std::size_t count, const std::function<Position(std::size_t)>& position_at,
                                  const IsInterrupted& is_interrupted) {
  // Each is allocated by the thread that reads it, which is faster than one large array from here.
  std::vector<std::unique_ptr<Position>> boards(count);
  Evaluations result{std::vector<float>(count), std::vector<std::int64_t>(count + 1)};
  read_positions(count, [&](std::size_t index) {
    boards[index] = std::make_unique<Position>(position_at(index));
    result.offsets[index + 1] = count_legal_moves(*boards[index]);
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
  if (positions.empty()) return {};
  std::vector<Game> games(positions.size());
  read_positions(games.size(), [&](std::size_t index) { games[index] = parse_game(positions[index]); });

  const std::scoped_lock lock(mutex_);
  if (!pool_) {
    cache_ = std::make_unique<nn::CachedEvaluator>(*backend_, kCacheBytes);
    pool_ = std::make_unique<mcts::SearchPool>(*cache_, /*threads=*/0);
  }
  const mcts::Limits limits{.playouts = playouts,
                            .may_extend = may_extend_,
                            .may_reuse_tree = false,
                            .tree_bytes = pool_->tree_bytes_for(std::ssize(games))};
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
