// A review's text in each language.

const REVIEW_WORDS = {
  en: {
    otherLanguage: "日本語",
    letters: "Letters on the pieces",
    sides: (names) => (names[0] === "先手" ? ["Black", "White"] : ["Receiver", "Giver"]),
    index: "Reviews, with each player's accuracy",
    against: " against ",
    accuracy: "accuracy",
    marks: { inaccuracy: "Inaccuracy", mistake: "Mistake", blunder: "Blunder", missed_mate: "Missed mate" },
    endings: {
      checkmate: "checkmate", repetition: "repetition", perpetual_check: "perpetual check", move_limit: "impasse",
      resignation: "resignation", declaration: "declaration", illegal_move: "a foul", time_up: "time",
    },
    result: (winner, ending, moves) =>
      `${winner ? `${winner} won` : "Drawn"}${ending ? ` by ${ending}` : ""} after ${moves} moves`,
    unfinished: (moves) => `Unfinished after ${moves} moves`,
    turningPoints: "Key moves",
    noTurningPoint: "No single move changed the game much.",
    move: (number) => `Move ${number}`,
    moveAxis: "Move",
    firstPosition: "First position",
    chance: "Black's winning chance",
    fall: (side, fall) => `${side}'s winning chance: ${fall}.`,
    decisive: "Turning point",
    neverAgain: (side, chance) => ` After this, ${side} never had more than ${chance}.`,
    reviewing: "Reviewing…",
    handicap: (points) => ` Allowing for the handicap, that is a loss of ${points} points.`,
    better: (name) => `Better was ${name}.`,
    hardToFind: " It was hard to find.",
    wasDecided: "The game is too one-sided to tell good moves from bad.",
    wasBest: "The best move.",
    wasBrilliant: "The best move, and hard to find.",
    wasSound: (name) => `About as good as ${name}.`,
    mate: (side, plies) => `${side} now mates in ${plies}:`,
    expected: "Play might go on:",
    backToGame: "Back to the game",
    nextMistake: "Next mistake",
    toStart: "First position", back: "Previous move", forward: "Next move", toEnd: "Last position",
    turn: "Turn the board",
    help: "Step with ← and →, or tap either half of the board. Tap a move of a line to play through it; Esc returns.",
  },
  ja: {
    otherLanguage: "English",
    letters: "駒をアルファベットで表示",
    sides: (names) => names,
    index: "解析した棋譜と正確度",
    against: " 対 ",
    accuracy: "正確度",
    marks: { inaccuracy: "緩手", mistake: "疑問手", blunder: "悪手", missed_mate: "詰み逃し" },
    endings: {
      checkmate: "詰み", repetition: "千日手", perpetual_check: "連続王手の千日手", move_limit: "持将棋",
      resignation: "投了", declaration: "入玉宣言", illegal_move: "反則", time_up: "時間切れ",
    },
    result: (winner, ending, moves) => `${moves}手で${winner ? `${winner}の勝ち` : "引き分け"}${ending ? `（${ending}）` : ""}`,
    unfinished: (moves) => `${moves}手で中断`,
    turningPoints: "ポイントの局面",
    noTurningPoint: "形勢を大きく変えた一手はありません。",
    move: (number) => `${number}手目`,
    moveAxis: "手数",
    firstPosition: "開始局面",
    chance: "☗から見た勝率",
    fall: (side, fall) => `${side}の勝率 ${fall}。`,
    decisive: "勝負の分かれ目",
    neverAgain: (side, chance) => `この後、${side}の勝率は最高でも ${chance} でした。`,
    reviewing: "解析中…",
    handicap: (points) => `手合割を考慮すると${points}ポイントの損です。`,
    better: (name) => `${name}が勝りました。`,
    hardToFind: "見つけにくい手です。",
    wasDecided: "形勢に大差があるため、手の良し悪しは判定できません。",
    wasBest: "最善手です。",
    wasBrilliant: "見つけにくい最善手です。",
    wasSound: (name) => `${name}と大差ありません。`,
    mate: (side, plies) => `${side}に${plies}手詰があります。`,
    expected: "この後の読み筋",
    backToGame: "本譜に戻る",
    nextMistake: "次のミス",
    toStart: "開始局面", back: "一手戻る", forward: "一手進む", toEnd: "終局図",
    turn: "盤面反転",
    help: "← → キーか、盤の左右のタップで進めます。読み筋の手をタップすると盤上で並べられ、Esc で本譜に戻ります。",
  },
};

// `wanted` if it is one of these, and otherwise the browser's.
const reviewLanguage = (wanted) => (wanted in REVIEW_WORDS ? wanted : navigator.language.startsWith("ja") ? "ja" : "en");

// "Black won by resignation after 87 moves".
function resultText(words, { outcome: { winner, ending }, sides }, plies) {
  if (ending === "unfinished") return words.unfinished(plies);
  return words.result(winner === null ? "" : words.sides(sides)[winner], words.endings[ending], plies);
}
