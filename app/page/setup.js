// The first screen: the choices for a new game.

const TOP_LEVEL = 20;
const EITHER_SIDE = 2;

// `settings` has `side`, and either `handicap` or `position`.
async function startGame(settings, firstMove) {
  const { level, style } = preferences;
  const { game, position } = await ask("start", { level, style, name: words().you, ...settings });
  if (firstMove) await ask("act", { game, position, is_over: false, action: firstMove.usi });
  goToScreen(linkTo("game", game));
}

function choiceButtons(name, entries, chosen, onChoose) {
  return html("div", { class: "choices", role: "group", "aria-label": name }, ...entries.map(([value, label]) =>
    actionButton({ "aria-pressed": value === chosen }, () => onChoose(value), label)));
}

function levelChooser() {
  const slider = html("input", { type: "range", min: 0, max: TOP_LEVEL, "aria-label": words().level });
  const label = html("div", { class: "field-name" });
  const show = (level) => {
    slider.value = level;
    label.replaceChildren(html("b", {}, words().levelName(level)), html("span", { class: "note" }, words().levelNote(level)));
  };
  const choose = (level) => {
    prefer({ level: clamp(level, 0, TOP_LEVEL) });
    show(preferences.level);
  };
  slider.addEventListener("input", () => show(Number(slider.value)));
  slider.addEventListener("change", () => choose(Number(slider.value)));
  show(preferences.level);
  return html("div", { class: "field" }, label, html("div", { class: "level" },
    actionButton({ "aria-label": words().easier }, () => choose(preferences.level - 1), "−"), slider,
    actionButton({ "aria-label": words().harder }, () => choose(preferences.level + 1), "+")));
}

async function setupScreen(root) {
  const { board, panel } = stage(root);
  root.classList.add("setup");
  const unfinished = (await overview()).games.find((facts) => facts.is_in_play && facts.plies > 0);
  const isEven = () => preferences.handicap === "平手";
  const side = () => (isEven() ? preferences.side : preferences.side % EITHER_SIDE);
  const field = (name, control) => html("div", { class: "field" }, html("div", { class: "field-name" }, name), control);

  // A first move on the board starts the game too.
  const input = moveInput(board, {
    onChange: drawStart,
    onMove(move) {
      input.offer(null);
      startGame({ handicap: preferences.handicap, side: side() }, move);
    },
  });
  let first = null;

  function drawStart() {
    const bottom = side() % EITHER_SIDE;
    const names = bottom === 0 ? [words().you, "Tokin"] : ["Tokin", words().you];
    showBoard(board, parseSfen(first.sfen), { bottom, names, highlights: input.highlights() });
  }

  function change(changes) {
    prefer(changes);
    draw();
  }

  async function draw() {
    const handicaps = html("select", { id: "handicap", "aria-label": words().handicap },
      ...Object.keys(HANDICAPS).map((name) => html("option", { value: name }, words().handicapName(name))));
    handicaps.value = preferences.handicap;
    handicaps.addEventListener("change", () => {
      change({ handicap: handicaps.value, side: 0 });
      byId("handicap").focus();
    });
    const start = (event) => {
      event.target.disabled = true;
      startGame({ handicap: preferences.handicap, side: side() === EITHER_SIDE ? Math.floor(2 * Math.random()) : side() })
        .finally(() => (event.target.disabled = false));
    };
    const sides = (isEven() ? words().evenSides : words().handicapSides).map((label, index) => [index, label]);
    setChildren(panel,
      unfinished && html("div", { class: "card resume" },
        html("div", {}, html("b", {}, words().unfinished), note(`${words().levelName(unfinished.level)} · ${words().moveCount(unfinished.plies)}`)),
        html("a", { class: "button", href: linkTo("game", unfinished.game) }, words().resume)),
      html("div", { class: "card" }, html("h1", {}, words().newGame), levelChooser(),
        html("div", { class: "field inline" }, html("div", { class: "field-name" }, words().handicap), handicaps),
        field(words().yourSide, choiceButtons(words().yourSide, sides, side(), (chosen) => change({ side: chosen }))),
        field(words().style, choiceButtons(words().style, Object.entries(words().styles), preferences.style, (style) => change({ style }))),
        actionButton({ class: "primary wide" }, start, words().start)),
      html("div", { class: "resume" }, note(words().pasteNote), actionButton({}, openPasteDialog, words().paste)));

    const { handicap } = preferences;
    const found = await ask("position", { handicap });
    if (handicap !== preferences.handicap) return;
    first = found;
    input.offer(parseSfen(first.sfen).mover === side() ? first : null);
    drawStart();
  }

  await draw();
  return draw;
}
