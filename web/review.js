// A game's review, drawn from the data of review::page_data() into any element.
//
// Options: boardWithHands()'s `language`, `letters` and `bottom`; `stepsOnTap`, whether a tap on the board steps through
// the game; and `onShow({start, moves, ply, inLine})`, which is told whenever the board shows another position.
function reviewView(container, options = {}) {
  const MOST_TURNING_POINTS = 6;
  const MARK_SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??", missed_mate: "#" };

  const settings = { language: "en", letters: false, bottom: 0, stepsOnTap: true, arrows: [], highlights: {}, ...options };
  // The board shows the position after `ply` moves. In a `line`, it shows `depth` of the moves that leave the game after
  // `line.from`. For a move with advice it shows the position before, with that move and the better one as arrows.
  const shown = { ply: 0, line: null, depth: 0, hasMoved: false, position: null };
  let game = null;

  const words = () => REVIEW_WORDS[settings.language];
  const nameOf = (name) => html("span", { lang: settings.language }, name[settings.language]);
  const sideName = (color) => words().sides(game.sides)[color];
  const playerName = (color) => game.names[color] || sideName(color);
  const percent = (share) => `${Math.round(100 * share)}%`;
  const paragraph = (...children) => html("p", {}, ...children);
  const markOf = (move) => html("b", { class: move.mark }, words().marks[move.mark] ?? "");
  const isDecisive = (move) => move.ply === game.decisive_ply;
  const hasAdvice = (move) => Boolean(move?.mark || move?.reasons);

  const parts = Object.fromEntries(
    ["board-box", "controls", "commentary", "extra", "graph", "facts", "players", "turning-points", "moves"]
      .map((name) => [name, html("div", { class: name })]),
  );
  parts.commentary.ariaLive = "polite";
  const column = (...names) => html("div", {}, ...names.map((name) => parts[name]));
  const root = html("div", { class: "review" },
    column("board-box", "controls"), column("commentary", "extra", "graph"), column("facts", "players", "turning-points", "moves"));
  container.replaceChildren(root);

  function button(attributes, onClick, ...children) {
    const element = html("button", attributes, ...children);
    element.addEventListener("click", onClick);
    return element;
  }

  function goTo(ply) {
    Object.assign(shown, { ply: clamp(ply, 0, game.moves.length), line: null, depth: 0, hasMoved: true });
    showPosition();
  }

  function enterLine(line, depth) {
    Object.assign(shown, { line, depth, hasMoved: true });
    showPosition();
  }

  function step(plies) {
    if (!shown.line) goTo(shown.ply + plies);
    else if (shown.depth + plies < 1) goTo(shown.ply);
    else enterLine(shown.line, Math.min(shown.depth + plies, shown.line.moves.length));
  }

  // How many of the game's moves are on the board.
  const gamePlies = () => shown.line?.from ?? shown.ply - (hasAdvice(game.moves[shown.ply - 1]) ? 1 : 0);
  const lineMoves = () => shown.line?.moves.slice(0, shown.depth) ?? [];

  function play(name) {
    const moves = [...lineMoves(), name];
    enterLine({ from: gamePlies(), moves, isTried: true }, moves.length);
  }

  function goToNextMistake() {
    const marked = game.moves.filter(hasAdvice);
    goTo((marked.find((move) => move.ply > shown.ply) ?? marked[0] ?? shown).ply);
  }

  function showControls() {
    const control = (word, sign, action) => button({ "data-action": word, title: words()[word], "aria-label": words()[word] }, action, sign);
    parts.controls.replaceChildren(
      control("toStart", "|<", () => goTo(0)), control("back", "<", () => step(-1)),
      control("forward", ">", () => step(1)), control("toEnd", ">|", () => goTo(Infinity)),
      control("nextMistake", words().nextMistake, goToNextMistake), control("turn", "⇅", () => set({ bottom: 1 - settings.bottom })),
    );
  }

  function showPlayers() {
    const result = resultText(words(), game, game.moves.length);
    const headers = game.headers.map(([key, value]) => `${key}: ${value}`);
    parts.facts.textContent = [result, game.event, ...headers].filter(Boolean).join(" · ");
    parts.players.replaceChildren(...[0, 1].map((color) => {
      const counts = Object.entries(words().marks).flatMap(([mark, name]) => {
        const count = game.moves.filter((move) => move.mark === mark && move.color === color).length;
        return count > 0 ? [html("span", { class: mark }, `${name} ${count}`)] : [];
      });
      const accuracy = game.accuracy[color] === null ? "–" : percent(game.accuracy[color]);
      return html("div", {}, html("div", {}, COLOR_MARKS[color] + playerName(color)),
        html("div", {}, html("b", {}, accuracy), words().accuracy), html("small", {}, ...counts));
    }));
  }

  function showTurningPoints() {
    // A missed mate teaches something even if the game stays won.
    const weight = (move) => isDecisive(move) + move.loss + (move.mark === "missed_mate" && !move.hard_to_find ? 0.1 : 0);
    const points = game.moves.filter(hasAdvice).sort((one, other) => weight(other) - weight(one)).slice(0, MOST_TURNING_POINTS);
    const rows = points.sort((one, other) => one.ply - other.ply).map((move) => {
      const open = () => {
        goTo(move.ply);
        parts["board-box"].scrollIntoView({ block: "nearest" });
      };
      return button(isDecisive(move) ? { class: "decisive", title: words().decisive } : {}, open,
        html("small", {}, move.ply), nameOf(move.name), markOf(move), html("span", { class: "note" }, move.fall));
    });
    const none = paragraph(game.is_complete ? words().noTurningPoint : words().reviewing);
    parts["turning-points"].replaceChildren(html("h3", {}, words().turningPoints), ...(rows.length > 0 ? rows : [none]));
  }

  function showMoveList() {
    const entry = (ply, mark, ...children) => button({ class: mark }, () => goTo(ply), html("small", {}, ply || ""), ...children);
    const { scrollTop } = parts.moves;
    parts.moves.replaceChildren(entry(0, "", words().firstPosition),
      ...game.moves.map((move) => entry(move.ply, move.mark, nameOf(move.name), html("b", {}, MARK_SIGNS[move.mark] ?? ""))));
    parts.moves.scrollTop = scrollTop;
  }

  function lineButtons(line) {
    const isShown = shown.line?.from === line.from && shown.line.moves[0].usi === line.moves[0].usi
      && shown.line.isTried === line.isTried;
    return html("div", { class: "line" }, ...line.moves.map((name, index) =>
      button({ "aria-current": isShown && shown.depth === index + 1 }, () => enterLine(line, index + 1), nameOf(name))));
  }

  // For the decisive move: the best that its player still had afterwards.
  function aftermath(move) {
    const ceiling = Math.max(...game.chances.slice(move.ply).map((chance) => (move.color === 0 ? chance : 1 - chance)));
    const isLasting = ceiling >= 0.005 && ceiling < Math.min(move.best_value, 0.5);
    return isDecisive(move) && isLasting ? words().neverAgain(sideName(move.color), percent(ceiling)) : "";
  }

  function verdictOn(move) {
    const best = move.best_line[0][settings.language];
    if (!hasAdvice(move)) {
      if (move.is_decided) return [paragraph(words().wasDecided)];
      if (move.best !== move.move) return [paragraph(words().wasSound(best))];
      return [paragraph(move.hard_to_find ? words().wasBrilliant : words().wasBest)];
    }
    const handicap = move.loss > move.best_value - move.value + 0.005 ? words().handicap(Math.round(100 * move.loss)) : "";
    return [
      html("p", { class: "reason" }, move.reasons?.[settings.language] ?? ""),
      paragraph(html("b", { class: "better" }, words().better(best)), move.hard_to_find ? words().hardToFind : ""),
      lineButtons({ from: move.ply - 1, moves: move.best_line }),
      paragraph(move.fall ? words().fall(sideName(move.color), move.fall) + handicap : "", aftermath(move)),
    ];
  }

  function showCommentary(move) {
    const lines = [];
    if (move) {
      const badge = isDecisive(move) ? html("span", { class: "badge" }, words().decisive) : "";
      lines.push(html("h3", {}, `${words().move(move.ply)} `, nameOf(move.name), " ", markOf(move), badge));
    } else {
      lines.push(html("h3", {}, words().firstPosition));
    }
    if (shown.line?.isTried) {
      lines.push(lineButtons(shown.line));
    } else if (move?.best_line) {
      lines.push(...verdictOn(move));
      if (move.next_line.length > 0) {
        const mate = words().mate(sideName(1 - move.color), move.next_line.length);
        lines.push(paragraph(move.next_is_mate ? mate : words().expected), lineButtons({ from: move.ply, moves: move.next_line }));
      }
    }
    if (shown.line) lines.push(paragraph(button({ class: "leave-line" }, () => goTo(shown.ply), words().backToGame)));
    const comment = (move ? move.comment : game.comments.join("\n")) + (shown.ply === game.moves.length ? game.ending_comment : "");
    if (comment) lines.push(html("p", { class: "comment" }, comment.trim()));
    parts.commentary.replaceChildren(...lines);
  }

  function showBoard(move) {
    const moves = [...game.moves.slice(0, gamePlies()).map(({ name }) => name), ...lineMoves()].map(({ usi }) => usi);
    const key = [game.start, ...moves].join(" ");
    const isNew = key !== shown.position;
    shown.position = key;
    if (isNew) Object.assign(settings, { arrows: [], highlights: {} });
    const position = parseSfen(game.start);
    for (const usi of moves) playMove(position, usi);
    const advice = !shown.line && hasAdvice(move) ? [{ move: move.move, kind: "played" }, { move: move.best, kind: "better" }] : [];
    parts["board-box"].replaceChildren(
      boardWithHands(position, { ...settings, names: [0, 1].map(playerName), arrows: [...advice, ...settings.arrows] }));
    if (isNew) settings.onShow?.({ start: game.start, moves, ply: shown.ply, inLine: shown.line !== null });
  }

  function showGraph() {
    const plot = chart({
      width: 480, height: 190, right: Math.max(1, game.moves.length), bottom: -50, top: 50, levels: [-50, -25, 0, 25, 50],
      name: (level) => `${level + 50}%`, title: words().moveAxis,
    });
    const pointAt = (ply) => [ply, 100 * game.chances[ply] - 50];
    const points = game.chances.flatMap((chance, ply) => (chance === null ? [] : [pointAt(ply)]));
    plot.band([[0, 0], ...points, [points.at(-1)?.[0] ?? 0, 0]]);
    plot.cursor(shown.ply);
    plot.line(0, points);
    for (const move of game.moves.filter(({ mark }) => mark)) plot.dot(move.mark, ...pointAt(move.ply));
    plot.element.addEventListener("click", (event) => goTo(Math.round(plot.valueAt(event))));
    parts.graph.replaceChildren(html("h3", {}, words().chance), plot.element);
  }

  function showPosition() {
    const move = game.moves[shown.ply - 1];
    showCommentary(move);
    showGraph();
    const list = parts.moves;
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = list.children[shown.ply];
    current.setAttribute("aria-current", "true");
    // scrollIntoView() would move the whole page on a phone.
    list.scrollTop = clamp(list.scrollTop, current.offsetTop + current.offsetHeight - list.clientHeight, current.offsetTop);
    showBoard(move);
  }

  function costliestMistake() {
    return game.moves.filter(hasAdvice).sort((one, other) => other.loss - one.loss)[0];
  }

  function update(data) {
    const hasJustCompleted = data.is_complete && !game?.is_complete;
    game = data;
    if (hasJustCompleted && !shown.hasMoved) shown.ply = game.decisive_ply ?? costliestMistake()?.ply ?? 0;
    shown.ply = Math.min(shown.ply, game.moves.length);
    if (parts.controls.childElementCount === 0) showControls();
    showPlayers();
    showTurningPoints();
    showMoveList();
    showPosition();
  }

  function set(changes) {
    const isNewLanguage = (changes.language ?? settings.language) !== settings.language;
    Object.assign(settings, changes);
    if (!game) return;
    if (!isNewLanguage) return showBoard(game.moves[shown.ply - 1]);
    showControls();
    update(game);
  }

  function onKey(event) {
    if (!root.isConnected) return document.removeEventListener("keydown", onKey);
    const action = {
      ArrowLeft: () => step(-1), ArrowRight: () => step(1), Home: () => goTo(0), End: () => goTo(Infinity), Escape: () => goTo(shown.ply),
    }[event.key];
    const isForOthers = event.altKey || event.ctrlKey || event.metaKey || event.target.closest?.("input, textarea, select, dialog");
    if (!action || !game || isForOthers || root.offsetParent === null) return;
    event.preventDefault();
    action();
  }

  document.addEventListener("keydown", onKey);
  parts["board-box"].addEventListener("click", (event) => {
    const box = parts["board-box"].getBoundingClientRect();
    if (settings.stepsOnTap) step(event.clientX < box.left + box.width / 2 ? -1 : 1);
  });
  const title = () => [0, 1].map((color) => COLOR_MARKS[color] + playerName(color)).join(words().against);
  return { update, set, goTo, play, title, board: parts["board-box"], extra: parts.extra };
}
