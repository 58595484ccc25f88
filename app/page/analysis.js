// A board on which both sides can be moved, with the best lines beside it.

async function analysisScreen(root, sfen) {
  const { board, panel } = stage(root);
  root.classList.add("analysis");
  let state = await ask("position", sfen ? { position: `sfen ${sfen}` } : {});
  const start = state.sfen;
  // The board shows the first `ply` of the moves.
  let moves = [];
  let ply = 0;
  let bottom = parseSfen(start).mover;
  let requests = 0;

  const played = () => moves.slice(0, ply).map(({ usi }) => usi);
  const input = moveInput(board, { onChange: drawPosition, onMove: play });
  const lines = liveLines({ viewer: () => ({ color: bottom, name: playerLabel([], bottom) }), onPick: play, onBest: drawPosition });
  const [heading, controls, moreControls, moveList] = [html("h1", {}), row(), row(), html("ol", { class: "move-list" })];
  panel.append(html("div", { class: "card" }, heading, controls, lines.element), moreControls, moveList);

  function drawPosition() {
    showBoard(board, positionAfter(start, played()), { bottom, names: words().sides, arrows: lines.arrows(), highlights: input.highlights() });
  }

  function draw() {
    const control = (label, disabled, action, sign) => actionButton({ "aria-label": label, title: label, disabled }, action, sign);
    const turn = () => {
      bottom = 1 - bottom;
      draw();
    };
    const playOn = () => startGame({ position: state.position, side: parseSfen(state.sfen).mover, style: "any" });
    heading.textContent = words().analysis;
    controls.replaceChildren(
      control(words().toStart, ply === 0, () => goTo(0), "|<"), control(words().back, ply === 0, () => goTo(ply - 1), "<"),
      control(words().forward, ply === moves.length, () => goTo(ply + 1), ">"), control(words().turn, false, turn, "⇅"));
    moreControls.replaceChildren(
      actionButton({ disabled: state.legal.length === 0 }, playOn, words().playFromHere), actionButton({}, openPasteDialog, words().paste));
    moveList.replaceChildren(...moves.map((move, index) => html("li", {},
      actionButton({ class: "link", "aria-current": index + 1 === ply }, () => goTo(index + 1), html("small", {}, index + 1), nameOfMove(move)))));
    lines.redraw();
    drawPosition();
  }

  async function goTo(target) {
    const mine = ++requests;
    ply = clamp(target, 0, moves.length);
    input.offer(null);
    lines.clear();
    const found = await ask("position", { position: positionText(start, played()) });
    if (mine !== requests) return;
    state = found;
    input.offer(state);
    lines.follow(state);
    draw();
  }

  function play(move) {
    if (moves[ply]?.usi !== move.usi) moves = [...moves.slice(0, ply), move];
    goTo(ply + 1);
  }

  document.addEventListener("keydown", function step(event) {
    if (!root.isConnected) return document.removeEventListener("keydown", step);
    const plies = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (plies && !event.altKey && !document.querySelector("dialog")) goTo(ply + plies);
  });
  await goTo(0);
  return draw;
}
