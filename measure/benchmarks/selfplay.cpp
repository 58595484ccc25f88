#include "measure/benchmarks/selfplay.h"

#include "selfplay/generator.h"

namespace tokin::measure {

SelfplaySpeed measure_selfplay(mcts::SearchPool& pool, const selfplay::Settings& settings, const mcts::Settings& search,
                               const std::vector<Game>& openings, double seconds) {
  struct Reading {
    double seconds;
    double positions;
    double evaluations;
  };
  selfplay::Job job(settings, openings, 0, {}, nullptr, 1);
  const auto read = [&] {
    return Reading{job.seconds(), static_cast<double>(job.positions_made()), static_cast<double>(pool.evaluations())};
  };
  Reading half_way = read();
  Reading end = half_way;
  selfplay::generate(pool, job, search, [&] {
    end = read();
    if (end.seconds <= seconds / 2) half_way = end;
    return end.seconds < seconds;
  });
  const double counted = end.seconds - half_way.seconds;
  return {(end.positions - half_way.positions) / counted, (end.evaluations - half_way.evaluations) / counted,
          job.tally().games};
}

}  // namespace tokin::measure
