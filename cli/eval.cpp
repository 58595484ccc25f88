#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/backends.h"
#include "cli/commands.h"
#include "engine/formats/score.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"

namespace tokin::cli {

void run_eval(Arguments arguments) {
  std::vector<std::string> sfens;
  nn::Settings settings{.batch_size = 1};
  CommandLine line("eval --sfen S", "Shows the network's value and the logit of each legal move, without search.");
  line.add_options()("sfen", po::value(&sfens)->default_value({"startpos"}, "startpos")->value_name("TEXT"),
                     "An SFEN or startpos, optionally followed by 'moves ...'. With several, the JSON object has a "
                     "list 'results'.");
  line.add_settings(settings);
  if (!line.parse(arguments)) return;

  std::vector<Position> positions;
  positions.reserve(sfens.size());
  for (const std::string& sfen : sfens) positions.push_back(parse_game(sfen).position());
  const auto evaluator = load_evaluator(settings.for_inspection());
  const auto batch = evaluator->make_batch();

  Json results = Json::array();
  std::string text;
  for (const Position& position : positions) {
    const MoveList moves = legal_moves(position);
    batch->clear();
    batch->add(position, moves);
    batch->submit();
    batch->wait();
    const nn::Evaluation evaluation = batch->result(0);

    std::vector<std::pair<float, std::string>> ranked;
    ranked.reserve(moves.size());
    for (int index = 0; index < moves.size(); ++index)
      ranked.emplace_back(evaluation.logits[index], to_usi(moves[index]));
    std::ranges::sort(ranked, std::greater());
    text += fmt::format("{}\nvalue {:.4f} (score {})\n", to_sfen(position), evaluation.value,
                        score_of_value(evaluation.value));
    Json logits = Json::object();
    for (const auto& [logit, move] : ranked) {
      logits[move] = logit;
      text += fmt::format("  {:<6}{:9.4f}\n", move, logit);
    }
    results.push_back({{"sfen", to_sfen(position)}, {"value", evaluation.value}, {"logits", logits}});
  }
  line.print(results.size() == 1 ? results[0] : Json{{"results", results}}, text);
}

}  // namespace tokin::cli
