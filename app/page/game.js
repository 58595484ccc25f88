// A game against Tokin.

async function gameScreen(root, game) {
  // An answer that came at once would be hard to notice.
  const LEAST_REPLY_MILLISECONDS = 300;
  const { board, panel } = stage(root);
  const [summary, moveList] = [html("div", { class: "card" }), html("ol", { class: "move-list" })];
  panel.append(summary, moveList);
  let state = await ask("resume", { game });
  let hint = null;
  let isWaiting = false;
  let hasFailed = false;
  const input = moveInput(board, { onChange: drawBoardOfGame, onMove: (move) => act(move.usi) });

  const isOver = () => state.outcome.ending !== "unfinished";
  const isMyTurn = () => !isOver() && parseSfen(state.sfen).mover === state.side;
  const canTakeBack = () => state.moves.length > (parseSfen(state.start).mover === state.side ? 0 : 1);

  function drawBoardOfGame() {
    const position = positionAfter(state.start, state.moves.map(({ usi }) => usi));
    const king = position.board.findIndex((piece) => piece?.kind === "K" && piece.color === position.mover);
    showBoard(board, position, {
      bottom: state.side, names: state.names, arrows: hint ? [{ move: hint.usi, kind: "better" }] : [],
      highlights: { ...(state.in_check && { [squareName(king)]: "check" }), ...input.highlights() },
    });
  }

  function endingParts() {
    const result = resultFor(state.side, state.outcome);
    const playAgain = () => {
      prefer({ level: state.next_level });
      startGame({ position: `sfen ${state.start}`, side: state.side, style: state.style });
    };
    return [
      html("h1", { class: result, id: "status" }, words().results[result]),
      html("p", {}, words().howItEnded(words().endings[state.outcome.ending] ?? "", state.moves.length), " ",
        words().advice(state.next_level - state.level, state.next_level)),
      row(state.moves.length > 0 && html("a", { class: "button primary", href: linkTo("review", game) }, words().review),
        actionButton({}, playAgain, words().playLevel(state.next_level)),
        result === "lost" && state.outcome.ending !== "resignation" && canTakeBack()
          && actionButton({}, () => act("take_back"), words().takeBack)),
    ];
  }

  function playingParts() {
    const resign = async () => (await confirmed(words().askResign, words().resign)) && act("resign");
    const last = state.moves.at(-1);
    const remark = hint ? words().hintIs(nameOfMove(hint))
      : state.moves.length < 2 ? words().howToMove : `${state.moves.length}. ${nameOfMove(last)}`;
    return [
      html("h1", { id: "status" }, !isMyTurn() ? words().thinking : state.in_check ? words().check : words().yourMove),
      html("p", { class: hint ? "won" : "note", "aria-live": "polite" }, remark),
      row(actionButton({ disabled: !isMyTurn() || !canTakeBack() }, () => act("take_back"), words().takeBack),
        actionButton({ disabled: !isMyTurn() }, showHint, words().hint),
        actionButton({ disabled: !isMyTurn() }, resign, words().resign),
        isMyTurn() && state.can_declare && actionButton({ class: "primary" }, () => act("declare"), words().declare),
        !isMyTurn() && hasFailed && actionButton({ class: "primary" }, () => act(), words().tryAgain)),
    ];
  }

  function draw() {
    drawBoardOfGame();
    summary.replaceChildren(...(isOver() ? endingParts() : playingParts()));
    moveList.replaceChildren(...state.moves.map((move, index) => html("li", {}, html("small", {}, index + 1), nameOfMove(move))));
    moveList.scrollTop = moveList.scrollHeight;
  }

  function show(next) {
    [state, hint] = [next, null];
    input.offer(isMyTurn() ? state : null);
    draw();
  }

  async function showHint() {
    const asked = state;
    const { lines } = await ask("lines", { position: asked.position, is_first: false });
    if (state !== asked) return;
    hint = lines[0]?.moves[0];
    draw();
  }

  // Sends the user's action, if there is one, and gets Tokin's move.
  async function act(action) {
    if (isWaiting) return;
    [isWaiting, hasFailed] = [true, false];
    try {
      if (action) {
        input.offer(null);
        show(await ask("act", { game, action, position: state.position, is_over: state.outcome.ending !== "unfinished" }));
      }
      if (!isOver() && !isMyTurn()) show((await Promise.all([ask("reply", { game }), pause(LEAST_REPLY_MILLISECONDS)]))[0]);
    } catch (error) {
      hasFailed = true;
      notify(messageOf(error));
      show(await ask("resume", { game }).catch(() => state));
    }
    isWaiting = false;
  }

  show(state);
  act();
  return draw;
}
