// Fills the page from the match's data.

const { summary, conditions, options, history: eloHistory, games } = JSON.parse(byId("data").textContent);
const SIDES = ["first", "second"];
const MATE_SCORE = 30000;

const engineName = (side) => html("span", { class: `side-${side}` }, summary[SIDES[side]].name);
const row = (tag, ...cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
const whole = (number) => Math.round(number).toLocaleString("en");

function showHeadline() {
  document.title = `${summary.first.name} against ${summary.second.name}`;
  byId("title").replaceChildren(engineName(0), " against ", engineName(1));
  const low = summary.elo_low === null ? "−∞" : signed(summary.elo_low);
  const high = summary.elo_high === null ? "+∞" : signed(summary.elo_high);
  const figures = [
    [`${summary.wins} – ${summary.draws} – ${summary.losses}`, `wins, draws, losses in ${whole(summary.games)} games`],
    [`${signed(summary.elo)} Elo`, `95% interval ${low} to ${high}`],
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
  byId("warnings").append(...summary.warnings.map((text) => html("p", {}, html("b", {}, "Warning: "), text)));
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
  byId("elo-chart").append(eloChart(eloHistory));
}

function showEngines() {
  const both = (label, value) => row("td", label, ...SIDES.map((side) => value(summary[side], side)));
  const measured = (number) => (number > 0 ? whole(number) : "not reported");
  const optionList = (side) => {
    const entries = Object.entries(options[SIDES.indexOf(side)]);
    const lines = entries.map(([name, value]) => html("div", {}, `${name} = ${value}`));
    return html("details", {}, html("summary", {}, `${entries.length} options`), ...lines);
  };
  byId("engines").append(
    row("th", "", engineName(0), engineName(1)),
    both("Command", (_, side) => conditions[side]),
    both("Limit", (engine) => engine.limit),
    both("Threads", (engine) => measured(engine.threads)),
    both("Mean time a move", (engine) => `${whole(engine.ms_per_move)} ms`),
    both("Mean nodes a move", (engine) => measured(engine.nodes_per_move)),
    both("Nodes a second", (engine) => measured(engine.nodes_per_second)),
    both("Longest overrun", (engine) => `${whole(engine.longest_overrun_ms)} ms`),
    both("Options given", (_, side) => conditions[`${side}-option`].join(", ") || "none"),
    both("Options in effect", (_, side) => optionList(side)),
  );
  const rules = Object.entries(conditions).filter(([flag]) => !SIDES.some((side) => flag.startsWith(side)));
  byId("conditions").textContent = rules.map(([flag, value]) => `--${flag} ${value}`).join(" ");
}

const shown = { game: games[0], ply: 0 };

function describeMove(name, score, time) {
  const facts = [name, time === null ? "from the opening" : `${time} ms`];
  if (Math.abs(score) === MATE_SCORE) facts.push(`${score > 0 ? "Black" : "White"} wins`);
  else if (score !== null) facts.push(`score ${signed(score)}`);
  return facts.join(", ");
}

function showPosition(wantedPly) {
  const { game } = shown;
  const ply = (shown.ply = clamp(wantedPly, 0, game.scores.length));
  const moves = game.moves.split(" ").slice(0, ply);
  const position = parseSfen(game.start);
  const firstMover = position.mover;
  const sideOf = (index) => (game.blackSide + firstMover + index) % 2;
  for (const move of moves) playMove(position, move);

  byId("board").replaceChildren(drawBoard(position));
  ["black", "white"].forEach((id, color) => {
    const hand = html("div", { class: "hand", lang: "ja" }, handText(position.hands[color]));
    const name = html("div", {}, color === 0 ? "Black: " : "White: ", engineName((game.blackSide + color) % 2));
    byId(id).replaceChildren(...(color === 0 ? [hand, name] : [name, hand]));
  });
  byId("score-chart").replaceChildren(scoreChart(game.scores, sideOf, ply, showPosition));
  Object.assign(byId("ply"), { max: game.scores.length, value: ply });
  byId("position").value = `position sfen ${game.start}${ply > 0 ? " moves " : ""}${moves.join(" ")}`;
  const name = `Move ${ply}: ${position.notation} (${moves.at(-1)})`;
  byId("move").textContent = ply > 0 ? describeMove(name, game.scores[ply - 1], game.times[ply - 1]) : "First position";
}

function showGame(game) {
  shown.game = game;
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  byId("game-list").children[games.indexOf(game)].setAttribute("aria-current", "true");
  byId("game-title").textContent = `Game ${game.number}: ${game.reason}`;
  showPosition(Infinity);
}

function showGames() {
  if (games.length < summary.games) byId("games-title").textContent = `The first ${whole(games.length)} games`;
  for (const game of games) {
    const verdict = ["lost", "drew", "won"][2 * game.points];
    const button = html("button", {},
      `${game.number}. First `, html("b", { class: verdict }, verdict), game.blackSide === 0 ? " as Black" : " as White",
      html("small", {}, `${game.scores.length} moves; ${game.reason}`));
    button.addEventListener("click", () => showGame(game));
    byId("game-list").append(button);
  }
  for (const [id, step] of Object.entries({ "to-start": -Infinity, back: -1, forward: 1, "to-end": Infinity })) {
    byId(id).addEventListener("click", () => showPosition(shown.ply + step));
  }
  byId("ply").addEventListener("input", (event) => showPosition(Number(event.target.value)));
  document.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey && event.target.tagName !== "INPUT") showPosition(shown.ply + step);
  });
  showGame(games[0]);
}

showHeadline();
showResults();
showEngines();
showGames();
