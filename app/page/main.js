// The bar at the top, and the way from an address such as #review/game.kif to its screen.

// Each screen fills an element, and resolves to a function that draws it again. The second entry is its tab.
const SCREENS = {
  play: [setupScreen, "play"], game: [gameScreen, "play"], games: [gamesScreen, "games"], review: [reviewScreen, "games"],
  puzzles: [puzzlesScreen, "puzzles"], analysis: [analysisScreen, "analysis"],
};
let currentTab = "play";
let redrawScreen = () => {};

function drawBar() {
  document.documentElement.lang = preferences.language;
  byId("logo").replaceChildren(pieceIcon({ kind: "+P", color: 0 }, { bottom: 0, letters: false }), html("b", {}, "Tokin"));
  byId("tabs").replaceChildren(...Object.entries(words().tabs).map(([tab, name]) =>
    html("a", { href: `#${tab}`, id: `tab-${tab}`, "aria-current": tab === currentTab }, name)));
  byId("language").textContent = words().otherLanguage;
  const letters = byId("letters");
  letters.replaceChildren(pieceIcon({ kind: "K", color: 0 }, { bottom: 0, letters: !preferences.letters }));
  Object.assign(letters, { title: words().letters, ariaLabel: words().letters, ariaPressed: preferences.letters });
}

async function showScreen() {
  const [name, ...parts] = location.hash.slice(1).split("/");
  const [screen, tab] = Object.hasOwn(SCREENS, name) ? SCREENS[name] : SCREENS.play;
  const root = html("div", {});
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("screen").replaceChildren(root);
  [currentTab, redrawScreen] = [tab, () => {}];
  drawBar();
  notify();
  scrollTo(0, 0);
  const redraw = await screen(root, ...parts.map(decodeURIComponent));
  if (root.isConnected) redrawScreen = redraw;
}

function goToScreen(hash) {
  history.pushState(null, "", hash);
  return showScreen();
}

function changeLook(changes) {
  prefer(changes);
  drawBar();
  redrawScreen();
}

async function main() {
  // Whatever request fails, the user hears why.
  addEventListener("unhandledrejection", (event) => notify(messageOf(event.reason)));
  byId("notice").addEventListener("click", () => notify());
  byId("language").addEventListener("click", () => changeLook({ language: preferences.language === "ja" ? "en" : "ja" }));
  byId("letters").addEventListener("click", () => changeLook({ letters: !preferences.letters }));
  addEventListener("hashchange", showScreen);
  listenForGames();
  drawBar();
  Object.assign(preferences, (await overview()).preferences);
  await showScreen();
}

main();
