// The best lines of one position, updated while the search goes on.

// `viewer` gives the colour and name of the side whose chances are shown. A click on a line plays its first move, and
// `onBest` hears when another move leads. Returns the element, with these functions:
//   follow(state)  starts on a position from the server, or with null stops
//   clear()        stops, and leaves the space for the next position's lines
//   redraw()
//   arrows()       the best move so far, for the board
function liveLines({ viewer, onPick, onBest }) {
  // Each is half a second. A page that is left open must not keep the computer busy.
  const MOST_SEARCHES = 30;
  const heading = html("div", { class: "lines-heading note" });
  // The same buttons stay, so that an update does not swallow a click.
  const buttons = [0, 1, 2].map((index) => actionButton({ class: "best-line" }, () => onPick(shown.lines[index].moves[0])));
  const element = html("div", { class: "lines", hidden: "" }, heading, ...buttons);
  let shown = null;

  function redraw() {
    element.hidden = !shown;
    if (!shown) return;
    const { color, name } = viewer();
    const isMover = color === parseSfen(shown.state.sfen).mover;
    const isOver = shown.state.legal.length === 0;
    heading.replaceChildren(html("span", {}, isOver ? words().gameOver : words().chanceOf(name)),
      html("span", {}, shown.playouts > 0 ? words().playouts(shown.playouts) : ""));
    buttons.forEach((button, index) => {
      const line = shown.lines[index];
      button.disabled = !line?.moves.length;
      if (!line) return button.replaceChildren();
      const value = isMover ? line.value : 1 - line.value;
      const mate = value > 0.5 ? words().mate : words().mated;
      const [first = words().declare, ...rest] = line.moves.map(nameOfMove);
      button.replaceChildren(
        html("b", { class: "value" }, line.mate === null ? asPercent(value) : mate(Math.abs(line.mate))),
        html("span", {}, html("b", {}, first), " ", rest.join(" ")));
    });
  }

  async function follow(state) {
    const mine = state && { state, lines: [], playouts: 0 };
    shown = mine;
    redraw();
    const isWanted = () => mine && shown === mine && element.isConnected && state.legal.length > 0;
    for (let search = 0; search < MOST_SEARCHES && isWanted(); search++) {
      const found = await ask("lines", { position: state.position, is_first: search === 0 });
      if (!isWanted()) return;
      const best = mine.lines[0]?.moves[0]?.usi;
      Object.assign(mine, { lines: found.lines, playouts: mine.playouts + found.playouts });
      redraw();
      if (found.lines[0]?.moves[0]?.usi !== best) onBest();
      if (search > 0 && (found.playouts === 0 || document.hidden)) return;
    }
  }

  function clear() {
    shown &&= { ...shown, lines: [], playouts: 0 };
    redraw();
  }

  const arrows = () => (shown?.lines[0]?.moves ?? []).slice(0, 1).map(({ usi }) => ({ move: usi, kind: "live" }));
  return { element, follow, clear, redraw, arrows };
}
