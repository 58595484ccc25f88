// All that the page says.

// By KIF's names, which the program knows.
const HANDICAPS = {
  平手: "Even game", 香落ち: "Lance", 右香落ち: "Right lance", 両香落ち: "Both lances", 角落ち: "Bishop", 飛車落ち: "Rook",
  飛香落ち: "Rook and lance", 二枚落ち: "2 pieces", 三枚落ち: "3 pieces", 四枚落ち: "4 pieces", 五枚落ち: "5 pieces",
  六枚落ち: "6 pieces", 七枚落ち: "7 pieces", 八枚落ち: "8 pieces", 九枚落ち: "9 pieces", 十枚落ち: "10 pieces", 歩三兵: "Three pawns",
};

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const WORDS = {
  en: {
    ...REVIEW_WORDS.en,
    you: "You", cancel: "Cancel", sides: ["Black", "White"],
    tabs: { play: "Play", games: "Games", puzzles: "Puzzles", analysis: "Analyse" },
    isGone: "Tokin is not running, or has been restarted. Start it, and use the page that it opens. Every move is saved.",
    failure: (cause) => `That did not work: ${cause}`,

    newGame: "New game", level: "Level", levelName: (level) => `Level ${level}`, easier: "Easier", harder: "Harder",
    levelNote: (level) => (level === 0 ? "For a beginner" : level <= 7 ? "Plays by feel, and sees a mate in 1"
      : level <= 10 ? "Plays soundly, and sees a mate in 3" : level < 20 ? "Reads ahead" : "Full strength"),
    handicap: "Handicap", handicapName: (name) => HANDICAPS[name] ?? name,
    yourSide: "You play", evenSides: ["☗ First", "☖ Second", "Either"], handicapSides: ["With all pieces", "Without them"],
    style: "Tokin's opening", styles: { any: "Any", static_rook: "Static rook", ranging_rook: "Ranging rook" },
    start: "Start the game", resume: "Continue", unfinished: "Unfinished game", moveCount: (count) => counted(count, "move"),

    yourMove: "Your move", check: "Check! Your move", thinking: "Tokin is thinking…", promote: "Promote", stay: "Do not promote",
    takeBack: "Take back", hint: "Hint", resign: "Resign", declare: "Declare a win", askResign: "Resign this game?",
    hintIs: (move) => `Hint: ${move}`, howToMove: "Tap a piece and then its square, or drag it.", tryAgain: "Try again",
    results: { won: "You won", lost: "You lost", drawn: "Draw" }, shortResults: { won: "Won", lost: "Lost", drawn: "Draw" },
    wins: (side) => `${side} won`, howItEnded: (ending, count) => `By ${ending}, after ${counted(count, "move")}.`,
    advice: (step, level) => (step > 0 ? `You are ready for level ${level}.`
      : step < 0 ? `That is two losses in a row: try level ${level}.` : `Next, level ${level} again.`),
    review: "Review the game", playLevel: (level) => `Play level ${level}`,

    paste: "Paste a game", pasteNote: "Or paste or drop a game anywhere on this page.",
    pasteHere: "A game or a position in KIF, KI2, CSA, USI or SFEN", chooseFile: "Choose files", open: "Open",
    added: (count) => `${counted(count, "game")} added.`, tooLarge: "the file is larger than 2 MiB",
    warnings: (count) => `Not all could be read as written (${counted(count, "warning")}):`,

    yourGames: "Your games", noGames: "No games yet. Play one, or paste one from elsewhere.", savedIn: "Saved as KIF in",
    yourAccuracy: "Your accuracy", gameAxis: "Games, oldest first", recent: (count, mean) => `${mean} over the last ${counted(count, "game")}`,
    inPlay: "In play", reviewAll: (count) => `Review ${counted(count, "more game")}`, showMore: "Show more",
    remove: "Remove", askRemove: "Remove this game? Its file moves to the subfolder “removed”.", unreadable: "Cannot be read:",

    whichSide: "Which side were you?", neither: "Neither", changeSide: "Change my side",
    retry: (count) => `Retry ${counted(count, "mistake")}`, bestLines: "Best lines", playFromHere: "Play from here",
    tryAnyMove: "Move a piece to try another move.", chanceOf: (name) => `Winning chance for ${name}`,
    playouts: (count) => `${count.toLocaleString("en")} positions`, gameOver: "The game is over here.",
    mate: (plies) => `Mate ${plies}`, mated: (plies) => `Mated ${plies}`,
    analysis: "Try any move",

    puzzlesLeft: (left, solved) => `${left} to solve · ${solved} solved`,
    findBetter: "Find a better move", findMate: (plies) => `Mate in ${plies}`, findLongMate: "Find the check that starts a mate",
    inTheGame: (move) => `In the game you played ${move}.`, fromGame: (ply, game) => `Move ${ply} of ${game}`,
    checking: "Checking…", goOn: "Right. Go on.", solved: "Solved!", wrong: (move) => `${move} is not it.`,
    solvedLate: "Right! It will come back, until you find it at the first try.", wouldFollow: "It would go on:",
    answerIs: (move) => `The answer is ${move}. It will come back.`, bestPlay: "Best play:", showAnswer: "Show the answer",
    nextPuzzle: "Next puzzle", skip: "Skip", seeInGame: "See it in the game",
    noPuzzles: "Your mistakes and missed mates become puzzles here, once a game of yours is reviewed.",
    allSolved: (count) => `You have solved ${count === 1 ? "your puzzle" : `all ${count} puzzles`}. Another game will bring more.`,
  },
  ja: {
    ...REVIEW_WORDS.ja,
    you: "あなた", cancel: "キャンセル", sides: ["先手", "後手"],
    tabs: { play: "対局", games: "棋譜", puzzles: "復習", analysis: "検討" },
    isGone: "Tokin が終了したか、再起動されました。Tokin を起動し、新しく開くページをお使いください。指し手はすべて保存されています。",
    failure: (cause) => `実行できませんでした: ${cause}`,

    newGame: "新しい対局", level: "レベル", levelName: (level) => `レベル ${level}`, easier: "弱く", harder: "強く",
    levelNote: (level) => (level === 0 ? "入門者向け" : level <= 7 ? "直感で指し、1手詰が分かります"
      : level <= 10 ? "筋がよく、3手詰が分かります" : level < 20 ? "先を読みます" : "全力で指します"),
    handicap: "手合割", handicapName: (name) => name,
    yourSide: "あなたの手番", evenSides: ["☗ 先手", "☖ 後手", "振り駒"], handicapSides: ["下手", "上手（駒を落とす）"],
    style: "Tokin の戦型", styles: { any: "おまかせ", static_rook: "居飛車", ranging_rook: "振り飛車" },
    start: "対局開始", resume: "続きを指す", unfinished: "指しかけの対局", moveCount: (count) => `${count}手`,

    yourMove: "あなたの番です", check: "王手！ あなたの番です", thinking: "Tokin が考えています…", promote: "成る", stay: "成らない",
    takeBack: "待った", hint: "ヒント", resign: "投了", declare: "入玉宣言", askResign: "投了しますか？",
    hintIs: (move) => `ヒント: ${move}`, howToMove: "駒と行き先を順にタップするか、ドラッグして指します。", tryAgain: "もう一度",
    results: { won: "あなたの勝ち", lost: "あなたの負け", drawn: "引き分け" }, shortResults: { won: "勝ち", lost: "負け", drawn: "引き分け" },
    wins: (side) => `${side}の勝ち`, howItEnded: (ending, count) => `${count}手で${ending}。`,
    advice: (step, level) => (step > 0 ? `次はレベル ${level} に挑戦しましょう。`
      : step < 0 ? `2連敗です。レベル ${level} を試してみましょう。` : `次もレベル ${level} で指してみましょう。`),
    review: "棋譜を解析する", playLevel: (level) => `レベル ${level} と対局`,

    paste: "棋譜を貼り付ける", pasteNote: "このページのどこにでも、棋譜を貼り付けたりドロップしたりできます。",
    pasteHere: "KIF、KI2、CSA、USI、SFEN の棋譜または局面", chooseFile: "ファイルを選ぶ", open: "開く",
    added: (count) => `${count}局を追加しました。`, tooLarge: "ファイルが 2 MiB を超えています",
    warnings: (count) => `そのままでは読めない箇所が${count}件ありました:`,

    yourGames: "あなたの棋譜", noGames: "まだ棋譜がありません。対局するか、棋譜を貼り付けてください。", savedIn: "KIF の保存先:",
    yourAccuracy: "正確度の推移", gameAxis: "対局（古い順）", recent: (count, mean) => `最近${count}局の平均 ${mean}`,
    inPlay: "指しかけ", reviewAll: (count) => `残りの${count}局を解析`, showMore: "さらに表示",
    remove: "削除", askRemove: "この棋譜を一覧から外しますか？ ファイルは「removed」フォルダーに移動します。", unreadable: "読めないファイル:",

    whichSide: "あなたはどちらでしたか？", neither: "どちらでもない", changeSide: "自分の手番を変更",
    retry: (count) => `ミスを復習（${count}問）`, bestLines: "候補手", playFromHere: "ここから対局",
    tryAnyMove: "駒を動かすと、別の手を試せます。", chanceOf: (name) => `${name}の勝率`,
    playouts: (count) => `${count.toLocaleString("ja")} 局面`, gameOver: "この局面で終局です。",
    mate: (plies) => `${plies}手詰`, mated: (plies) => `被詰${plies}手`,
    analysis: "自由に検討",

    puzzlesLeft: (left, solved) => `残り ${left}問 · 正解済み ${solved}問`,
    findBetter: "もっとよい手を探しましょう", findMate: (plies) => `${plies}手詰です`, findLongMate: "詰みがあります。初手は？",
    inTheGame: (move) => `実戦は ${move} でした。`, fromGame: (ply, game) => `${game} の${ply}手目`,
    checking: "確認しています…", goOn: "その調子です。続きをどうぞ。", solved: "正解！", wrong: (move) => `${move} は不正解です。`,
    solvedLate: "正解！ 一度で解けるまで、また出題されます。", wouldFollow: "予想される進行:",
    answerIs: (move) => `正解は ${move} です。また出題されます。`, bestPlay: "最善の手順:", showAnswer: "答えを見る",
    nextPuzzle: "次の問題", skip: "飛ばす", seeInGame: "棋譜で見る",
    noPuzzles: "あなたの棋譜を解析すると、ミスや詰み逃しがここで問題になります。",
    allSolved: (count) => `${count}問すべて解きました。対局すると新しい問題が増えます。`,
  },
};
