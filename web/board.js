// Replays USI moves, which the program has already checked, and draws positions. Colour 0 is Black.

const PIECE_KANJI = {
  R: "飛", B: "角", G: "金", S: "銀", N: "桂", L: "香", P: "歩", K: "玉",
  "+R": "龍", "+B": "馬", "+S": "全", "+N": "圭", "+L": "杏", "+P": "と",
};
const RANK_KANJI = "一二三四五六七八九";
const COLOR_MARKS = ["☗", "☖"];

const colorOfLetter = (letter) => (letter === letter.toUpperCase() ? 0 : 1);
// Squares are numbered as SFEN lists them: 9a is 0 and 1i is 80.
const squareOf = (text) => (text.charCodeAt(1) - "a".charCodeAt(0)) * 9 + 9 - Number(text[0]);
const squareName = (square) => `${9 - (square % 9)}${"abcdefghi"[Math.floor(square / 9)]}`;

function parseSfen(sfen) {
  const [rows, mover, held] = sfen.split(" ");
  const board = rows.match(/\d|\+?[a-z]/gi).flatMap((cell) =>
    /\d/.test(cell) ? Array(Number(cell)).fill(null) : [{ kind: cell.toUpperCase(), color: colorOfLetter(cell) }],
  );
  const hands = [0, 1].map(() => ({ R: 0, B: 0, G: 0, S: 0, N: 0, L: 0, P: 0 }));
  for (const [, count, letter] of held.matchAll(/(\d*)([a-z])/gi)) {
    hands[colorOfLetter(letter)][letter.toUpperCase()] = Number(count || 1);
  }
  return { board, hands, mover: mover === "b" ? 0 : 1, touched: [], notation: "" };
}

function playMove(position, move) {
  const { board, hands, mover } = position;
  const isDrop = move[1] === "*";
  const promotes = move.endsWith("+");
  const to = squareOf(move.slice(2));
  const kind = isDrop ? move[0] : board[squareOf(move)].kind;
  if (isDrop) hands[mover][kind] -= 1;
  else board[squareOf(move)] = null;
  if (board[to]) hands[mover][board[to].kind.at(-1)] += 1;
  board[to] = { kind: promotes ? `+${kind}` : kind, color: mover };
  position.mover = 1 - mover;
  position.touched = isDrop ? [to] : [squareOf(move), to];
  const suffix = isDrop ? "打" : promotes ? "成" : "";
  position.notation = `${COLOR_MARKS[mover]}${move[2]}${RANK_KANJI[Math.floor(to / 9)]}${PIECE_KANJI[kind]}${suffix}`;
}

function handText(hand) {
  const held = Object.entries(hand).filter(([, count]) => count > 0);
  return held.map(([kind, count]) => PIECE_KANJI[kind] + (count > 1 ? count : "")).join(" ");
}

const pieceSign = (kind, letters) => (letters ? kind : PIECE_KANJI[kind]);

// An arrow from the move's origin, or for a drop a ring round the piece's name.
function drawArrow({ move, kind }, centreOf, letters) {
  const [x, y] = centreOf(squareOf(move.slice(2)));
  if (move[1] === "*") {
    return svg("g", { class: `hint ${kind}` },
      svg("circle", { cx: x, cy: y, r: 18 }), svg("text", { x, y: y + 8, "text-anchor": "middle" }, pieceSign(move[0], letters)));
  }
  const [fromX, fromY] = centreOf(squareOf(move));
  const tip = Math.hypot(x - fromX, y - fromY);
  const turn = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  const neck = tip - 18;
  return svg("polygon", {
    class: `hint ${kind}`,
    transform: `translate(${fromX} ${fromY}) rotate(${turn})`,
    points: `10,-4 ${neck},-4 ${neck},-11 ${tip},0 ${neck},11 ${neck},4 10,4`,
  });
}

function drawPiece({ kind, color }, [x, y], { bottom = 0, letters = false }) {
  const classes = ["piece", kind[0] === "+" && "promoted", letters && "lettered"].filter(Boolean).join(" ");
  return svg("g", { class: classes, transform: `translate(${x} ${y}) rotate(${180 * (color ^ bottom)})` },
    svg("polygon", { points: "0,-19 13,-13 17,18 -17,18 -13,-13" }),
    svg("text", { y: 10, "text-anchor": "middle" }, pieceSign(kind, letters)));
}

// One piece alone.
const pieceIcon = (piece, options = {}) => svg("svg", { viewBox: "-22 -22 44 44" }, drawPiece(piece, [0, 0], options));

// The squares and their pieces. Options:
//   bottom      the colour that sits nearest
//   language    "en" labels the ranks a to i
//   letters     pieces have letters instead of kanji
//   arrows      a list of {move, kind}, where the kind is a class
//   highlights  a class by square, such as {"7g": "selected"}
function drawBoard({ board, touched }, options = {}) {
  const { bottom = 0, language = "ja", letters = false, arrows = [], highlights = {} } = options;
  const [size, left, top] = [44, 1, 18];
  const turned = (index, last) => (bottom === 0 ? index : last - index);
  const centreOf = (square) => [turned(square, 80) % 9, Math.floor(turned(square, 80) / 9)]
    .map((line, axis) => [left, top][axis] + (line + 0.5) * size);
  const element = svg("svg", { viewBox: "0 0 420 417", role: "img", "aria-label": language === "en" ? "Board" : "盤面" });
  const label = (x, y, content) => svg("text", { class: "label", x, y, "text-anchor": "middle" }, content);
  const ranks = language === "en" ? "abcdefghi" : RANK_KANJI;
  element.append(svg("rect", { class: "wood", x: left, y: top, width: 9 * size, height: 9 * size }));
  for (let line = 0; line < 9; line++) {
    element.append(
      label(left + (line + 0.5) * size, top - 5, 9 - turned(line, 8)),
      label(left + 9 * size + 12, top + (line + 0.6) * size, ranks[turned(line, 8)]),
    );
  }
  board.forEach((piece, square) => {
    const [x, y] = centreOf(square);
    const cell = { x: x - size / 2, y: y - size / 2, width: size, height: size };
    const name = squareName(square);
    if (touched.includes(square)) element.append(svg("rect", { class: "last-move", ...cell }));
    element.append(svg("rect", { class: `square ${highlights[name] ?? ""}`.trim(), "data-square": name, ...cell }));
    if (piece) element.append(drawPiece(piece, [x, y], options));
  });
  element.append(...arrows.map((arrow) => drawArrow(arrow, centreOf, letters)));
  return element;
}

// The board between the two players' names and hands. It has drawBoard()'s options and `names`, by colour. A highlight
// for "P*" goes to the pawn in the hand of the side to move.
function boardWithHands(position, options = {}) {
  const { bottom = 0, names = ["", ""], highlights = {} } = options;
  const stand = (color) => {
    const isMover = color === position.mover;
    const held = Object.entries(position.hands[color]).filter(([, count]) => count > 0).map(([kind, count]) =>
      html("span", { class: `held ${(isMover && highlights[`${kind}*`]) || ""}`.trim(), "data-hand": kind, "data-color": color },
        pieceIcon({ kind, color }, options), count > 1 ? html("b", {}, count) : ""));
    return html("div", { class: isMover ? "stand to-move" : "stand" },
      html("span", { class: "name" }, COLOR_MARKS[color] + names[color]), ...held);
  };
  return html("div", { class: "board", lang: "ja" }, stand(1 - bottom), drawBoard(position, options), stand(bottom));
}

// What a pointer on that element is over: {square: "7g"}, {hand: "P", color: 0} or null.
function placeOf(element) {
  const { square, hand, color } = element?.closest("[data-square], [data-hand]")?.dataset ?? {};
  return square ? { square } : hand ? { hand, color: Number(color) } : null;
}
