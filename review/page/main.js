// Fills the page from the review's data.

const game = JSON.parse(byId("data").textContent);
const { moves } = game;
const MOST_TURNING_POINTS = 6;

// The board shows the position after `ply` moves. In a `line`, it shows `depth` of the moves that leave the game after
// `line.from`. For a marked move it shows the position before, with that move and the better one as arrows.
const shown = {
  language: game.language in WORDS ? game.language : navigator.language.startsWith("ja") ? "ja" : "en",
  bottom: 0, ply: 0, line: null, depth: 0,
};

const words = () => WORDS[shown.language];
const colorOf = (move) => (parseSfen(game.start).mover + move.ply - 1) % 2;
const sideName = (color) => words().sides(game.sides)[color];
const playerName = (color) => `${COLOR_MARKS[color]}${game.names[color] || sideName(color)}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const markOf = (move) => html("b", { class: move.mark }, words().marks[move.mark] ?? "");
const paragraph = (...children) => html("p", {}, ...children);

function button(attributes, onClick, ...children) {
  const element = html("button", attributes, ...children);
  element.addEventListener("click", onClick);
  return element;
}

function goTo(ply) {
  Object.assign(shown, { ply: clamp(ply, 0, moves.length), line: null, depth: 0 });
  showPosition();
}

function enterLine(line, depth) {
  Object.assign(shown, { line, depth });
  showPosition();
}

function step(plies) {
  if (!shown.line) goTo(shown.ply + plies);
  else if (shown.depth + plies < 1) goTo(shown.ply);
  else enterLine(shown.line, Math.min(shown.depth + plies, shown.line.moves.length));
}

function showHeading() {
  const { winner, ending } = game.outcome;
  document.title = playerName(0) + words().against + playerName(1);
  byId("title").textContent = document.title;
  const result = ending === "unfinished" ? words().unfinished(moves.length)
    : words().result(winner === null ? "" : sideName(winner), words().endings[ending], moves.length);
  const headers = game.headers.map(([key, value]) => `${key}: ${value}`);
  byId("facts").textContent = [result, game.event, ...headers].filter(Boolean).join(" · ");
  byId("players").replaceChildren(...[0, 1].map((color) => {
    const counts = Object.entries(words().marks).map(([mark, name]) => {
      const count = moves.filter((move) => move.mark === mark && colorOf(move) === color).length;
      return html("span", { class: count > 0 ? mark : "note" }, `${name} ${count}`);
    });
    const accuracy = game.accuracy[color] === null ? "–" : percent(game.accuracy[color]);
    return html("div", {},
      html("div", {}, playerName(color)), html("div", {}, html("b", {}, accuracy), words().accuracy), html("small", {}, ...counts));
  }));
}

function showTurningPoints() {
  // A missed mate teaches something even if the game stays won.
  const weight = (move) => move.loss + (move.mark === "missed_mate" && !move.hard_to_find ? 0.1 : 0);
  const points = moves.filter((move) => move.mark).sort((one, other) => weight(other) - weight(one));
  const cards = points.slice(0, MOST_TURNING_POINTS).sort((one, other) => one.ply - other.ply).map((move) => {
    const open = () => {
      goTo(move.ply);
      byId("viewer").scrollIntoView({ block: "start" });
    };
    return button({}, open,
      html("div", {}, `${words().move(move.ply)} `, html("span", { lang: "ja" }, move.name)),
      markOf(move), html("span", { class: "note" }, `${percent(move.best_value)} → ${percent(move.value)}`));
  });
  byId("turning-points").replaceChildren(...(cards.length > 0 ? cards : [paragraph(words().noTurningPoint)]));
  return points[0];
}

function showMoveList() {
  const entry = (ply, ...children) => button({}, () => goTo(ply), html("small", {}, ply || ""), ...children);
  byId("moves").replaceChildren(entry(0, words().firstPosition),
    ...moves.map((move) => entry(move.ply, html("span", { lang: "ja", class: move.mark }, move.name),
      html("b", { class: move.mark }, { inaccuracy: " ?!", mistake: " ?", blunder: " ??", missed_mate: " #" }[move.mark] ?? ""))));
}

function lineButtons(from, line) {
  return html("div", { lang: "ja" }, ...line.map(([, name], index) => {
    const isCurrent = shown.line?.moves === line && shown.depth === index + 1;
    return button({ "aria-current": isCurrent }, () => enterLine({ from, moves: line }, index + 1), name);
  }));
}

function verdictOn(move) {
  const best = move.best_line[0][1];
  if (!move.mark) {
    if (move.best !== move.move) return [paragraph(words().wasSound(best))];
    return [paragraph(move.hard_to_find ? words().wasBrilliant : words().wasBest)];
  }
  const fall = words().fall(sideName(colorOf(move)), percent(move.best_value), percent(move.value));
  const handicap = move.loss > move.best_value - move.value + 0.005 ? words().handicap(Math.round(100 * move.loss)) : "";
  const advice = move.mark === "missed_mate" ? words().hadMate(move.best_line.length) : words().better(best);
  return [
    paragraph(move.loss >= 0.01 ? fall + handicap : "", move.allows_mate ? words().allowsMate : ""),
    paragraph(html("b", { class: "better" }, advice), move.hard_to_find ? words().hardToFind : ""),
    lineButtons(move.ply - 1, move.best_line),
  ];
}

function showCommentary(move) {
  const parts = [];
  if (move) {
    parts.push(html("h3", {}, `${words().move(move.ply)} `, html("span", { lang: "ja" }, move.name), " ", markOf(move)));
    parts.push(...verdictOn(move));
    if (move.next_line.length > 0) {
      const mate = words().mate(sideName(1 - colorOf(move)), move.next_line.length);
      parts.push(paragraph(move.next_is_mate ? mate : words().expected), lineButtons(move.ply, move.next_line));
    }
  } else {
    parts.push(html("h3", {}, words().firstPosition));
  }
  if (shown.line) parts.push(paragraph(button({ id: "leave-line" }, () => goTo(shown.ply), words().backToGame)));
  const comment = (move ? move.comment : game.comments.join("\n")) + (move === moves.at(-1) ? game.ending_comment : "");
  if (comment) parts.push(html("p", { class: "comment" }, comment.trim()));
  byId("commentary").replaceChildren(...parts);
}

function showBoard(move) {
  const { line, depth, bottom } = shown;
  const showsChoice = !line && move?.mark;
  const position = parseSfen(game.start);
  const played = moves.slice(0, line ? line.from : shown.ply - (showsChoice ? 1 : 0)).map((earlier) => earlier.move);
  for (const usi of played.concat(line?.moves.slice(0, depth).map(([usi]) => usi) ?? [])) playMove(position, usi);
  const hints = showsChoice ? { played: move.move, better: move.best } : {};
  byId("board").replaceChildren(drawBoard(position, { hints, bottom }));
  for (const [id, color] of [["near-player", bottom], ["far-player", 1 - bottom]]) {
    byId(id).replaceChildren(
      html("span", {}, playerName(color)), html("div", { class: "hand", lang: "ja" }, handText(position.hands[color])));
  }
}

function showGraph() {
  const plot = chart({
    width: 480, height: 220, right: moves.length, bottom: -50, top: 50, levels: [-50, -25, 0, 25, 50],
    name: (level) => `${level + 50}%`, title: words().moveAxis,
  });
  const points = game.chances.map((chance, ply) => [ply, 100 * chance - 50]);
  plot.band([[0, 0], ...points, [moves.length, 0]]);
  plot.cursor(shown.ply);
  plot.line(0, points);
  for (const move of moves.filter(({ mark }) => mark)) plot.dot(move.mark, ...points[move.ply]);
  plot.element.addEventListener("click", (event) => goTo(Math.round(plot.valueAt(event))));
  byId("graph").replaceChildren(plot.element);
}

function showPosition() {
  const move = moves[shown.ply - 1];
  showBoard(move);
  showCommentary(move);
  showGraph();
  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = list.children[shown.ply];
  current.setAttribute("aria-current", "true");
  // scrollIntoView() would move the whole page on a phone.
  list.scrollTop = clamp(list.scrollTop, current.offsetTop + current.offsetHeight - list.clientHeight, current.offsetTop);
}

// Returns the costliest mistake, if there is one.
function showText() {
  document.documentElement.lang = shown.language;
  byId("language").textContent = words().otherLanguage;
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = words()[element.dataset.word];
  for (const element of document.querySelectorAll("[data-label]")) {
    element.title = element.ariaLabel = words()[element.dataset.label];
  }
  showHeading();
  showMoveList();
  return showTurningPoints();
}

function listen() {
  const marked = moves.filter((move) => move.mark);
  const actions = {
    "to-start": () => goTo(0),
    back: () => step(-1),
    forward: () => step(1),
    "to-end": () => goTo(moves.length),
    "next-mistake": () => goTo((marked.find((move) => move.ply > shown.ply) ?? marked[0] ?? shown).ply),
    turn() {
      shown.bottom = 1 - shown.bottom;
      showPosition();
    },
    language() {
      shown.language = shown.language === "ja" ? "en" : "ja";
      showText();
      showPosition();
    },
    board(event) {
      const box = byId("board").getBoundingClientRect();
      step(event.clientX < box.left + box.width / 2 ? -1 : 1);
    },
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  const keys = {
    ArrowLeft: actions.back, ArrowRight: actions.forward, Home: actions["to-start"], End: actions["to-end"],
    Escape: () => goTo(shown.ply),
  };
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
}

listen();
goTo(showText()?.ply ?? 0);
