// Moves by mouse or touch: two taps, or a drag. The page knows no rules; it only picks from the server's legal moves.

// Resolves to one of the two moves, or to undefined.
function choosePromotion(moves, piece, bottom, [x, y]) {
  return new Promise((resolve) => {
    // The tap that has opened the dialog also ends in a click on it. Only a new press or a key counts.
    let isPressed = false;
    const choice = (promotes) => actionButton(
      { "aria-label": promotes ? words().promote : words().stay },
      (event) => (isPressed || event.detail === 0) && dialog.close(moves.find(({ usi }) => usi.endsWith("+") === promotes).usi),
      pieceIcon({ ...piece, kind: (promotes ? "+" : "") + piece.kind }, { bottom, letters: preferences.letters }));
    const dialog = openDialog({ class: "promotion" }, choice(true), choice(false));
    dialog.style.left = `${clamp(x - dialog.offsetWidth / 2, 4, innerWidth - dialog.offsetWidth - 4)}px`;
    dialog.style.top = `${clamp(y - dialog.offsetHeight / 2, 4, innerHeight - dialog.offsetHeight - 4)}px`;
    dialog.addEventListener("pointerdown", () => (isPressed = true));
    dialog.addEventListener("close", () => resolve(moves.find(({ usi }) => usi === dialog.returnValue)));
  });
}

// Listens on `element`, which holds a board. `onChange` must draw that again with highlights(). It returns:
//   offer(state)  lets the user play one of a position's `legal` moves, or with null none
//   highlights()  for the board
function moveInput(element, { onChange, onMove }) {
  const DRAG_PIXELS = 6;
  let legal = [];
  let position = null;
  // The first two letters of a move: "7g" or "P*".
  let selected = null;
  let press = null;

  const boxOf = (square) => element.querySelector(`[data-square="${square}"]`).getBoundingClientRect();
  const bottom = () => (boxOf("1a").top < boxOf("1i").top ? 0 : 1);
  const movesFrom = (origin) => legal.filter(({ usi }) => usi.startsWith(origin));
  const pieceAt = (origin) => (origin[1] === "*" ? { kind: origin[0], color: position.mover } : position.board[squareOf(origin)]);
  const isOwn = (origin) => (origin[1] === "*" ? position.hands[position.mover][origin[0]] > 0 : pieceAt(origin)?.color === position.mover);

  function placeAt(event) {
    const target = document.elementFromPoint(event.clientX, event.clientY);
    const place = element.contains(target) ? placeOf(target) : null;
    return place?.square ?? (place?.hand && place.color === position.mover ? `${place.hand}*` : null);
  }

  function select(origin) {
    if (selected === origin) return;
    selected = origin;
    onChange();
  }

  function endPress() {
    press?.ghost?.remove();
    press = null;
  }

  async function moveTo(square, event) {
    const [moves, offered] = [movesFrom(selected + square), legal];
    const move = moves.length < 2 ? moves[0] : await choosePromotion(moves, pieceAt(selected), bottom(), [event.clientX, event.clientY]);
    select(null);
    if (move && legal === offered) onMove(move);
  }

  element.addEventListener("pointerdown", (event) => {
    if (legal.length === 0 || !event.isPrimary || event.button !== 0) return;
    const place = placeAt(event);
    if (!place) return select(null);
    // The board is drawn anew under the pointer, and the events must still come here.
    element.setPointerCapture(event.pointerId);
    press = { place, x: event.clientX, y: event.clientY, wasSelected: selected === place };
    if (isOwn(place)) select(place);
  });

  element.addEventListener("pointermove", (event) => {
    if (!press || press.place !== selected || !event.isPrimary) return;
    if (!press.ghost && Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS) {
      press.ghost = html("div", { class: "ghost" }, pieceIcon(pieceAt(selected), { bottom: bottom(), letters: preferences.letters }));
      press.ghost.style.width = `${1.1 * boxOf("1a").width}px`;
      document.body.append(press.ghost);
    }
    if (press.ghost) Object.assign(press.ghost.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
  });

  element.addEventListener("pointerup", (event) => {
    if (!press || !event.isPrimary) return;
    const { wasSelected } = press;
    endPress();
    const place = placeAt(event);
    if (!selected || (place === selected && !wasSelected)) return;
    if (place && place !== selected) moveTo(place, event);
    else select(null);
  });
  element.addEventListener("pointercancel", endPress);

  return {
    offer(state) {
      endPress();
      [legal, position, selected] = [state?.legal ?? [], state && parseSfen(state.sfen), null];
      element.classList.toggle("takes-moves", legal.length > 0);
    },
    highlights: () => (selected
      ? { ...Object.fromEntries(movesFrom(selected).map(({ usi }) => [usi.slice(2, 4), "target"])), [selected]: "selected" }
      : {}),
  };
}
