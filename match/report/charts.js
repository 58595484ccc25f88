// The report's two line charts.

function eloChart(history) {
  // The first games swing widely, and would flatten the rest.
  const settled = history.slice(Math.floor(history.length / 5));
  const values = [0, ...settled.flatMap((point) => [point.elo, point.low ?? point.elo, point.high ?? point.elo])];
  const padding = (Math.max(...values) - Math.min(...values)) / 10 + 1;
  const [bottom, top] = [Math.min(...values) - padding, Math.max(...values) + padding];
  const plot = chart({
    width: 690, height: 260, right: history.at(-1).games, bottom, top, levels: ticks(bottom, top, 6),
    title: "Games played",
  });
  const upper = history.map((point) => [point.games, point.high ?? top]);
  const lower = history.map((point) => [point.games, point.low ?? bottom]);
  plot.band(upper.concat(lower.reverse()));
  plot.line(0, history.map((point) => [point.games, point.elo]));
  return plot.element;
}

// One line for each engine. `sideOf` says which one played a move.
function scoreChart(scores, sideOf, ply, onSeek) {
  const plot = chart({
    width: 480, height: 290, right: Math.max(1, scores.length), bottom: -4000, top: 4000, title: "Move",
    levels: [-2000, -1000, -500, 0, 500, 1000, 2000], squash: (score) => Math.tanh(score / 1500),
  });
  plot.cursor(ply);
  const scored = scores.map((score, index) => [index + 1, score]).filter(([, score]) => score !== null);
  for (const side of [0, 1]) plot.line(side, scored.filter(([number]) => sideOf(number - 1) === side));
  plot.element.addEventListener("click", (event) => onSeek(Math.round(plot.valueAt(event))));
  return plot.element;
}
