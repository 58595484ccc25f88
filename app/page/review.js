// A game's review: it fills in as it is computed, and any move can be tried in it.

async function reviewScreen(root, game, firstPly) {
  const POLL_MILLISECONDS = 500;
  let { review, share, facts } = await ask("review", { game });
  const [banner, tools, container] = [html("div", { class: "banner" }), html("div", { class: "tools" }), html("div", {})];
  const [progress, progressText] = [html("progress", { id: "progress", max: 1, "aria-labelledby": "status" }), html("b", { id: "status" })];
  root.append(progress, banner, container);
  // The position on the board, once the server has described it.
  let state = null;
  let wanted = "";
  let isInLine = false;
  let wantsLines = false;

  const side = () => facts.side ?? 0;
  const view = reviewView(container, { language: preferences.language, letters: preferences.letters, bottom: side(), stepsOnTap: false, onShow });
  const decorate = () => view.set({ highlights: input.highlights(), arrows: lines.arrows() });
  const input = moveInput(view.board, { onChange: decorate, onMove: view.play });
  const lines = liveLines({ viewer: () => ({ color: side(), name: playerLabel(facts.names, side()) }), onPick: view.play, onBest: decorate });
  view.extra.append(progressText, lines.element, tools);

  async function onShow({ start, moves, inLine }) {
    const position = positionText(start, moves);
    if (position === wanted && inLine === isInLine) return;
    [wanted, isInLine, state] = [position, inLine, null];
    root.classList.toggle("is-trying", inLine);
    input.offer(null);
    lines.clear();
    const found = await ask("position", { position });
    if (wanted !== position) return;
    state = found;
    input.offer(state);
    followLines();
  }

  function followLines() {
    lines.follow(isInLine || wantsLines ? state : null);
    drawTools();
    decorate();
  }

  function drawTools() {
    const toggleLines = () => {
      wantsLines = !wantsLines;
      followLines();
    };
    const playOn = () => state && startGame({ position: state.position, side: parseSfen(state.sfen).mover, style: "any" });
    const changeSide = () => {
      facts.asks_side = true;
      draw();
    };
    const puzzles = facts.puzzles.length;
    setChildren(tools,
      row(puzzles > 0 && html("a", { class: "button primary", href: linkTo("puzzles", game) }, words().retry(puzzles)),
        !isInLine && actionButton({ "aria-pressed": wantsLines }, toggleLines, words().bestLines),
        actionButton({ disabled: state?.legal.length === 0 }, playOn, words().playFromHere)),
      !isInLine && note(words().tryAnyMove, " ",
        facts.level === null && !facts.asks_side ? actionButton({ class: "link" }, changeSide, words().changeSide) : ""));
  }

  function sideQuestion() {
    const choose = (chosen) => async () => {
      facts = await ask("side", { game, side: chosen });
      view.set({ bottom: side() });
      draw();
      overview();
    };
    return row(html("b", {}, words().whichSide),
      ...[0, 1].map((color) => actionButton({ class: "one-line" }, choose(color), playerLabel(facts.names, color))),
      actionButton({}, choose(null), words().neither));
  }

  function drawProgress() {
    Object.assign(progress, { value: share, hidden: review.is_complete });
    progressText.textContent = review.is_complete ? "" : `${words().reviewing} ${asPercent(share)}`;
  }

  function draw() {
    setChildren(banner, facts.asks_side && sideQuestion());
    drawProgress();
    drawTools();
    lines.redraw();
  }

  // The date needs no label, which would be in Japanese.
  function showReview() {
    const isDate = ([key]) => key === "開始日時";
    const event = [review.event, review.headers.find(isDate)?.[1]].filter(Boolean).join(" · ");
    view.update({ ...review, event, headers: review.headers.filter((header) => !isDate(header)) });
  }

  async function awaitReview() {
    while (!review.is_complete) {
      await pause(POLL_MILLISECONDS);
      if (!root.isConnected) return;
      const found = await ask("review", { game, is_first: false });
      ({ review, share } = found);
      facts.puzzles = found.facts.puzzles;
      showReview();
      drawProgress();
    }
    drawTools();
    overview();
  }

  showReview();
  if (firstPly) view.goTo(Number(firstPly));
  draw();
  awaitReview();
  return () => {
    view.set({ language: preferences.language, letters: preferences.letters });
    draw();
  };
}
