// What only a match's page has.

function showHeadline() {
  document.title = `${summary.first.name} against ${summary.second.name}`;
  byId("title").replaceChildren(engineName(0, 0), " against ", engineName(1, 1));
  const figures = [
    [`${summary.wins} – ${summary.draws} – ${summary.losses}`, `wins, draws, losses in ${whole(summary.games)} games`],
    [`${signed(summary.elo)} Elo`, `95% interval ${intervalText(summary)}`],
    [`${(100 * summary.superiority).toFixed(1)}%`, "probability that the first is stronger"],
  ];
  const { sprt } = summary;
  if (sprt) {
    figures.push([
      sprt.decision === "none" ? "Undecided" : `${sprt[sprt.decision]} Elo accepted`,
      `SPRT of ${sprt.elo1} against ${sprt.elo0}: LLR ${sprt.llr.toFixed(2)}, bounds ±${sprt.bound.toFixed(2)}`,
    ]);
  }
  byId("headline").append(...figures.map(([figure, caption]) => html("div", {}, html("b", {}, figure), caption)));
}

function showResults() {
  const rows = [["All games", summary], ["As Black", summary.as_black], ["As White", summary.as_white]];
  for (const [ending, results] of Object.entries(summary.endings)) {
    rows.push([`Ending: ${ending.replace("_", " ")}`, results]);
  }
  byId("results").append(
    row("th", "", "Wins", "Draws", "Losses"),
    ...rows.map(([label, { wins, draws, losses }]) => row("td", label, wins, draws, losses)),
  );
  byId("elo-chart").append(eloChart(data.history));
}

function showMatch() {
  byId("tournament").remove();
  showHeadline();
  showResults();
  const facts = [summary.first, summary.second].map((usage, engine) => engineFacts(engine, usage));
  byId("engines").append(
    row("th", "", engineName(0, 0), engineName(1, 1)),
    ...Object.keys(facts[0]).map((label) => row("td", label, facts[0][label], facts[1][label])),
  );
  if (games.length < summary.games) byId("games-title").textContent = `The first ${whole(games.length)} games`;
  listGames(games, "First", 0);
}
