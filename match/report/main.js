// Fills the page from the data of a match or a tournament.

const data = JSON.parse(byId("data").textContent);
const { summary, conditions, engines, games } = data;
const MATE_SCORE = 30000;

// In the colour of its side, 0 or 1.
const engineName = (engine, side) => html("span", { class: `side-${side}` }, engines[engine].name);
const row = (tag, ...cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
const whole = (number) => Math.round(number).toLocaleString("en");
const intervalText = ({ elo_low: low, elo_high: high }) =>
  `${low === null ? "−∞" : signed(low)} to ${high === null ? "+∞" : signed(high)}`;

// By label.
function engineFacts(engine, usage) {
  const measured = (number) => (number > 0 ? whole(number) : "not reported");
  const { command, option } = engines[engine].conditions;
  const lines = Object.entries(engines[engine].options).map(([name, value]) => html("div", {}, `${name} = ${value}`));
  return {
    Command: command,
    Limit: usage.limit,
    Threads: measured(usage.threads),
    "Mean time a move": `${whole(usage.ms_per_move)} ms`,
    "Mean nodes a move": measured(usage.nodes_per_move),
    "Nodes a second": measured(usage.nodes_per_second),
    "Longest overrun": `${whole(usage.longest_overrun_ms)} ms`,
    ...(conditions.ponder && { "Ponder hits": `${whole(usage.ponder_hits)} of ${whole(usage.ponders)}` }),
    "Options given": option.join(", ") || "none",
    "Options in effect": html("details", {}, html("summary", {}, `${lines.length} options`), ...lines),
  };
}

const shown = { game: null, ply: 0 };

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
    const side = (game.blackSide + color) % 2;
    const name = html("div", {}, color === 0 ? "Black: " : "White: ", engineName(game.pair[side], side));
    byId(id).replaceChildren(...(color === 0 ? [hand, name] : [name, hand]));
  });
  byId("score-chart").replaceChildren(scoreChart(game.scores, sideOf, ply, showPosition));
  Object.assign(byId("ply"), { max: game.scores.length, value: ply });
  byId("position").value = `position sfen ${game.start}${ply > 0 ? " moves " : ""}${moves.join(" ")}`;
  const name = `Move ${ply}: ${position.notation} (${moves.at(-1)})`;
  byId("move").textContent = ply > 0 ? describeMove(name, game.scores[ply - 1], game.times[ply - 1]) : "First position";
}

function showGame(game, button) {
  shown.game = game;
  byId("game-list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  byId("game-title").textContent = `Game ${game.number}: ${game.reason}`;
  showPosition(Infinity);
}

// Games of one pair, from the view of its engine `side`, which the list calls `subject`. Opens the first.
function listGames(listed, subject, side) {
  const buttons = listed.map((game) => {
    const verdict = ["lost", "drew", "won"][2 * (side === 0 ? game.points : 1 - game.points)];
    const button = html("button", {},
      `${game.number}. ${subject} `, html("b", { class: verdict }, verdict), game.blackSide === side ? " as Black" : " as White",
      html("small", {}, `${game.scores.length} moves; ${game.reason}`));
    button.addEventListener("click", () => showGame(game, button));
    return button;
  });
  byId("game-list").replaceChildren(...buttons);
  showGame(listed[0], buttons[0]);
}

function connectControls() {
  for (const [id, step] of Object.entries({ "to-start": -Infinity, back: -1, forward: 1, "to-end": Infinity })) {
    byId(id).addEventListener("click", () => showPosition(shown.ply + step));
  }
  byId("ply").addEventListener("input", (event) => showPosition(Number(event.target.value)));
  document.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey && event.target.tagName !== "INPUT") showPosition(shown.ply + step);
  });
}

byId("warnings").append(...summary.warnings.map((text) => html("p", {}, html("b", {}, "Warning: "), text)));
byId("conditions").textContent = Object.entries(conditions)
  .filter(([, value]) => value !== false)
  .map(([flag, value]) => (value === true ? `--${flag}` : `--${flag} ${value}`))
  .join(" ");
connectControls();
if (summary.ratings) showTournament();
else showMatch();
