// What all screens use: the server, the preferences, and common elements.

const KEY = new URLSearchParams(location.search).get("key") ?? "";
// The server keeps them, since the page's address changes from one start to the next.
const preferences = {
  language: reviewLanguage(), letters: false,
  level: 5, handicap: "平手", side: 0, style: "any",
};

const words = () => WORDS[preferences.language];
const nameOfMove = (move) => move[preferences.language];
const asPercent = (share) => `${Math.round(100 * share)}%`;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const playerLabel = (names, color) => COLOR_MARKS[color] + (names[color] || words().sides[color]);
const positionText = (start, moves) => `sfen ${start} moves ${moves.join(" ")}`;
const linkTo = (screen, ...parts) => ["#" + screen, ...parts.map(encodeURIComponent)].join("/");

class ServerIsGone extends Error {}

// `request` is an object, or a Blob to send as it is. Throws the server's message.
async function ask(name, request = {}) {
  const body = request instanceof Blob ? request : JSON.stringify(request);
  const response = await fetch(`/api/${name}`, { method: "POST", headers: { "X-Tokin-Key": KEY }, body }).catch(() => null);
  if (!response || response.status === 403) throw new ServerIsGone();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function prefer(changes) {
  Object.assign(preferences, changes);
  ask("preferences", changes);
}

// It stays until it is clicked, or another screen opens.
function notify(...lines) {
  byId("notice").replaceChildren(...lines.map((line) => html("div", {}, line)));
  byId("notice").hidden = lines.length === 0;
}
const messageOf = (error) => (error instanceof ServerIsGone ? words().isGone : words().failure(error.message));

// `attributes.disabled` may be false.
function actionButton({ disabled, ...attributes }, onClick, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.disabled = Boolean(disabled);
  element.addEventListener("click", onClick);
  return element;
}
const row = (...children) => html("div", { class: "row" }, ...children.filter(Boolean));
const note = (...children) => html("p", { class: "note" }, ...children);
const setChildren = (element, ...children) => element.replaceChildren(...children.filter(Boolean));

// Shows a modal dialog, which leaves the document when it closes. A press outside it closes it.
function openDialog(attributes, ...children) {
  const dialog = html("dialog", attributes, html("div", {}, ...children));
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function confirmed(question, yes) {
  return new Promise((resolve) => {
    const dialog = openDialog({}, html("p", {}, question), row(
      actionButton({}, () => dialog.close(), words().cancel), actionButton({ class: "primary" }, () => dialog.close("yes"), yes)));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

// A board with a panel beside it, or below it on a narrow screen.
function stage(root) {
  const [board, panel] = [html("div", { class: "stage-board" }), html("div", { class: "stage-panel" })];
  root.append(html("div", { class: "stage" }, board, panel));
  return { board, panel };
}

function positionAfter(start, moves) {
  const position = parseSfen(start);
  for (const move of moves) playMove(position, move);
  return position;
}

function showBoard(element, position, options) {
  element.replaceChildren(boardWithHands(position, { language: preferences.language, letters: preferences.letters, ...options }));
}

const resultFor = (side, { winner }) => (winner === null ? "drawn" : winner === side ? "won" : "lost");
const gameTitle = ({ names }) => `${playerLabel(names, 0)} – ${playerLabel(names, 1)}`;

// The user's puzzles that are still to be solved, each once. One that was missed waits behind the others.
function openPuzzles(games) {
  const byPosition = new Map();
  for (const facts of games) {
    for (const puzzle of facts.puzzles) if (!byPosition.has(puzzle.id)) byPosition.set(puzzle.id, { ...puzzle, facts });
  }
  return [...byPosition.values()].sort((one, other) => one.last_miss - other.last_miss);
}

// Gets the list of games, and brings the count on the puzzles' tab up to date.
async function overview() {
  const found = await ask("overview");
  byId("tabs").style.setProperty("--puzzles", `"${openPuzzles(found.games).length || ""}"`);
  byId("tabs").classList.toggle("has-puzzles", openPuzzles(found.games).length > 0);
  return found;
}
