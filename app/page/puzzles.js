// The user's own mistakes and missed mates, to be played again.

// The puzzles of `firstGame` come first, unless they have been missed.
async function puzzlesScreen(root, firstGame) {
  const skipped = new Set();
  let redraw = () => {};

  async function next() {
    const { games } = await overview();
    const isFirst = (facts) => facts.game === firstGame;
    const puzzles = openPuzzles([...games.filter(isFirst), ...games.filter((facts) => !isFirst(facts))]);
    const solved = games.reduce((sum, facts) => sum + facts.solved, 0);
    if (puzzles.every(({ id }) => skipped.has(id))) skipped.clear();
    const puzzle = puzzles.find(({ id }) => !skipped.has(id));
    if (puzzle) {
      const skip = () => skipped.add(puzzle.id) && next();
      redraw = await showPuzzle(root, puzzle, { left: puzzles.length, solved, next, skip });
    } else {
      redraw = () => root.replaceChildren(html("div", { class: "card empty" },
        html("p", {}, solved > 0 ? words().allSolved(solved) : words().noPuzzles),
        row(html("a", { class: "button primary", href: "#play" }, words().newGame), actionButton({}, openPasteDialog, words().paste))));
      redraw();
    }
  }

  await next();
  return () => redraw();
}

async function showPuzzle(root, { facts, ply, color }, { left, solved, next, skip }) {
  const DEFENCE_MILLISECONDS = 400;
  const place = { game: facts.game, ply };
  const first = await ask("puzzle", place);
  const { move } = first;
  root.replaceChildren();
  const { board, panel } = stage(root);
  // One of: open, checking, go_on, wrong, solved, shown.
  let phase = "open";
  let isFirstTry = true;
  // The moves on the board, from the puzzle's position, and a line that the user can step through.
  let moves = [];
  let line = [];
  let lastTry = null;
  const input = moveInput(board, { onChange: drawPosition, onMove: attempt });

  function drawPosition() {
    const arrows = moves.length > 0 ? [] : phase === "shown" ? [{ move: move.best, kind: "better" }] : [{ move: move.move, kind: "played" }];
    showBoard(board, positionAfter(first.start, [...first.earlier_moves, ...moves.map(({ usi }) => usi)]),
      { bottom: color, names: [0, 1].map((side) => facts.names[side] || words().sides[side]), arrows, highlights: input.highlights() });
  }

  function lineButtons(label) {
    const stepTo = (length) => {
      moves = line.slice(0, length);
      draw();
    };
    return line.length > 1 && html("div", { class: "steps" }, html("span", { class: "note" }, label),
      ...line.slice(0, 15).map((step, index) => actionButton({ "aria-current": index + 1 === moves.length }, () => stepTo(index + 1), nameOfMove(step))));
  }

  function draw() {
    const task = first.is_played_to_mate ? words().findMate(move.best_line.length)
      : move.mark === "missed_mate" ? words().findLongMate : words().findBetter;
    const isDone = phase === "solved" || phase === "shown";
    const [title, tone] = {
      open: () => [task, ""], checking: () => [words().checking, ""], go_on: () => [words().goOn, "won"],
      wrong: () => [words().wrong(nameOfMove(lastTry)), "lost"],
      solved: () => [isFirstTry ? words().solved : words().solvedLate, "won"],
      shown: () => [words().answerIs(nameOfMove(move.best_line[0])), ""],
    }[phase]();
    const isSolved = phase === "solved" && isFirstTry;
    panel.replaceChildren(
      html("div", { class: "card" }, ...[
        html("h1", { id: "status", class: tone, "aria-live": "polite" }, title),
        row(isDone && actionButton({ class: "primary" }, next, words().nextPuzzle),
          isDone && html("a", { class: "button", href: linkTo("review", facts.game, ply) }, words().seeInGame),
          phase === "wrong" && actionButton({ class: "primary" }, reset, words().tryAgain),
          !isDone && actionButton({ disabled: phase === "checking" }, giveUp, words().showAnswer),
          !isDone && actionButton({ disabled: left < 2 }, skip, words().skip)),
        html("p", {}, words().inTheGame(nameOfMove(move.name)), " ", isDone ? move.reasons[preferences.language] : ""),
        isDone ? lineButtons(words().bestPlay) : phase === "wrong" && lineButtons(words().wouldFollow),
      ].filter(Boolean)),
      html("div", {}, html("b", { id: "tally" }, words().puzzlesLeft(left - isSolved, solved + isSolved)),
        note(words().fromGame(ply, `${gameTitle(facts)}, ${facts.date.slice(0, 10)}`))));
    drawPosition();
  }

  function enter(nextPhase, state) {
    phase = nextPhase;
    input.offer(state);
    draw();
  }

  function reset() {
    moves = [];
    enter("open", first);
  }

  async function giveUp() {
    await ask("give_up", place);
    [moves, line] = [[], move.best_line];
    enter("shown", null);
  }

  async function attempt(tried) {
    lastTry = tried;
    moves = [...moves, tried];
    enter("checking", null);
    const request = { ...place, moves: moves.map(({ usi }) => usi).join(" "), is_first_try: isFirstTry };
    const result = await ask("attempt", request).catch((error) => {
      reset();
      throw error;
    });
    const isBest = result.verdict === "solved" && moves.length === 1 && tried.usi === move.best;
    line = isBest ? move.best_line : [...moves, ...result.line];
    if (result.verdict === "wrong") isFirstTry = false;
    if (result.verdict === "go_on") {
      await pause(DEFENCE_MILLISECONDS);
      moves.push(result.line[0]);
    }
    enter(result.verdict, result.next);
    if (result.verdict === "solved") overview();
  }

  reset();
  return draw;
}
