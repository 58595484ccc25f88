// What only a tournament's page has.

function engineNamed(name) {
  return engines.findIndex((engine) => engine.name === name);
}

// The interval as a bar, on a scale that all engines share. An open end runs to the edge.
function intervalBar({ elo, elo_low: low, elo_high: high }, least, most) {
  const x = (value) => `${(2 + (96 * (value - least)) / (most - least || 1)).toFixed(1)}%`;
  return svg("svg", { class: "interval side-0", height: 14, "aria-hidden": "true" },
    svg("line", { class: "axis", x1: x(0), x2: x(0), y1: 0, y2: 14 }),
    svg("line", { class: "series", x1: low === null ? 0 : x(low), x2: high === null ? "100%" : x(high), y1: 7, y2: 7 }),
    svg("circle", { cx: x(elo), cy: 7, r: 4, fill: "currentColor" }));
}

function showRatings() {
  const values = summary.ratings.flatMap((each) => [each.elo, each.elo_low ?? 0, each.elo_high ?? 0]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  byId("ratings").append(
    row("th", "Engine", "Elo", "95% interval", "", "Games", "Wins", "Draws", "Losses"),
    ...summary.ratings.map((each, rank) => row("td", `${rank + 1}. ${each.name}`, html("b", {}, signed(each.elo)),
      intervalText(each), intervalBar(each, least, most), whole(each.games), each.wins, each.draws, each.losses)),
  );
}

// The row's points against the column, as a button that lists those games.
function crossCell(own, other, match) {
  if (!match) return "–";
  const side = match.first === own.name ? 0 : 1;
  const [wins, losses] = side === 0 ? [match.wins, match.losses] : [match.losses, match.wins];
  const button = html("button", {
    class: ["lost", "drew", "won"][1 + Math.sign(wins - losses)],
    title: `${own.name} against ${other.name}: +${wins} =${match.draws} −${losses}`,
  }, `${wins + match.draws / 2}/${match.games}`);
  button.addEventListener("click", () => {
    byId("cross-table").querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    const pair = [match.first, match.second].map(engineNamed);
    const listed = games.filter((game) => game.pair[0] === pair[0] && game.pair[1] === pair[1]);
    byId("games-title").replaceChildren(engineName(pair[side], side), " against ", engineName(pair[1 - side], 1 - side),
      listed.length < match.games ? `: the first ${whole(listed.length)} games` : "");
    listGames(listed, own.name, side);
  });
  return button;
}

function showCrossTable() {
  const { ratings } = summary;
  // No name has a colon.
  const matches = new Map(summary.matches.map((match) => [`${match.first}:${match.second}`, match]));
  const matchOf = (own, other) => matches.get(`${own.name}:${other.name}`) ?? matches.get(`${other.name}:${own.name}`);
  byId("cross-table").append(
    row("th", "", ...ratings.map((each, rank) => `${rank + 1}. ${each.name}`)),
    ...ratings.map((own, rank) =>
      row("td", `${rank + 1}. ${own.name}`, ...ratings.map((other) => crossCell(own, other, matchOf(own, other))))),
  );
  byId("cross-table").querySelector("button").click();
  byId("cross-table").addEventListener("click", (event) => {
    if (event.target.tagName === "BUTTON") byId("games-title").parentElement.scrollIntoView({ block: "nearest" });
  });
}

function showTournament() {
  byId("match").remove();
  document.title = `A tournament of ${engines.length} engines and ${whole(summary.games)} games`;
  byId("title").textContent = document.title;
  showRatings();
  showCrossTable();
  const facts = summary.ratings.map((each) => engineFacts(engineNamed(each.name), each));
  byId("engines").classList.add("many");
  byId("engines").append(
    row("th", "", ...Object.keys(facts[0])),
    ...summary.ratings.map((each, rank) => row("td", html("b", {}, each.name), ...Object.values(facts[rank]))),
  );
}
