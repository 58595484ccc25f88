// The list of games, and the user's accuracy over time.

const ownAccuracy = (facts) => facts.accuracy?.[facts.side] ?? null;

function accuracyCard(games) {
  const RECENT_GAMES = 10;
  const values = games.map(ownAccuracy).filter((value) => value !== null).reverse();
  if (values.length === 0) return null;
  const recent = values.slice(-RECENT_GAMES);
  const bottom = Math.min(50, 10 * Math.floor(10 * Math.min(...values)));
  const plot = chart({
    width: innerWidth < 600 ? 360 : 820, height: 170, right: values.length + 0.5, bottom, top: 100,
    levels: ticks(bottom, 100, 5), name: (level) => `${level}%`, title: words().gameAxis,
  });
  const points = values.map((value, index) => [index + 1, 100 * value]);
  plot.line(0, points);
  if (points.length <= 60) for (const point of points) plot.dot("side-0", ...point);
  const mean = recent.reduce((sum, value) => sum + value) / recent.length;
  return html("div", { class: "card", id: "accuracy" },
    html("div", { class: "field-name" }, html("b", {}, words().yourAccuracy), html("span", { class: "note" }, words().recent(recent.length, asPercent(mean)))),
    plot.element);
}

function resultLabel({ outcome, side, is_in_play: isInPlay }) {
  if (outcome.ending === "unfinished") return html("span", {}, isInPlay ? words().inPlay : "");
  if (side === null && outcome.winner !== null) return html("span", {}, words().wins(COLOR_MARKS[outcome.winner]));
  return html("span", { class: resultFor(side, outcome) }, words().shortResults[resultFor(side, outcome)]);
}

function accuracyLabel(facts) {
  if (!facts.accuracy) return html("span", { class: "note" }, facts.is_queued ? words().reviewing : "");
  const text = (share) => (share === null ? "–" : asPercent(share));
  return facts.side === null ? html("span", { class: "note" }, facts.accuracy.map(text).join(" / ")) : html("b", {}, text(ownAccuracy(facts)));
}

async function gamesScreen(root) {
  const GAMES_AT_ONCE = 50;
  root.classList.add("games");
  let found = await overview();
  let shownGames = GAMES_AT_ONCE;
  let timer = 0;

  async function refresh() {
    const latest = await overview();
    const hasChanged = JSON.stringify(latest) !== JSON.stringify(found);
    found = latest;
    if (hasChanged) draw();
    watchReviews();
  }

  function watchReviews() {
    clearTimeout(timer);
    if (found.games.some((facts) => facts.is_queued)) timer = setTimeout(() => root.isConnected && refresh(), 1000);
  }

  function entry(facts) {
    const remove = async () => (await confirmed(words().askRemove, words().remove)) && ask("remove", { game: facts.game }).then(refresh);
    const handicap = facts.handicap && facts.handicap !== "平手" && words().handicapName(facts.handicap);
    const details = [facts.date.slice(0, 16).replace(" 00:00", ""), words().moveCount(facts.plies), handicap];
    const isPlayed = facts.is_in_play || (facts.plies === 0 && facts.level !== null);
    return html("li", {},
      html("a", { href: linkTo(isPlayed ? "game" : "review", facts.game), title: facts.game },
        html("div", {}, html("div", { class: "one-line" }, gameTitle(facts)), note(details.filter(Boolean).join(" · "))),
        resultLabel(facts), accuracyLabel(facts)),
      actionButton({ class: "quiet", "aria-label": words().remove, title: words().remove }, remove, "×"));
  }

  function draw() {
    const { games, folder, problems } = found;
    const unreviewed = games.filter((facts) => !facts.accuracy && !facts.is_queued && !facts.is_in_play && facts.plies > 0).length;
    const showMore = () => {
      shownGames += GAMES_AT_ONCE;
      draw();
    };
    setChildren(root,
      html("div", { class: "resume" }, html("h1", {}, words().yourGames), row(
        unreviewed > 0 && actionButton({}, () => ask("review_all").then(refresh), words().reviewAll(unreviewed)),
        actionButton({}, openPasteDialog, words().paste))),
      accuracyCard(games),
      games.length === 0 ? html("p", { class: "card" }, words().noGames) : html("ul", { class: "card game-list" }, ...games.slice(0, shownGames).map(entry)),
      games.length > shownGames && actionButton({}, showMore, words().showMore),
      ...problems.map((problem) => html("p", { class: "lost" }, `${words().unreadable} ${problem}`)),
      note(`${words().savedIn} ${folder}`));
  }

  draw();
  watchReviews();
  return draw;
}
