// The page around one review.

const game = JSON.parse(byId("data").textContent);
const choices = { language: reviewLanguage(game.language), letters: false };
const view = reviewView(byId("review"), choices);

function choose(changes) {
  view.set(Object.assign(choices, changes));
  const words = REVIEW_WORDS[choices.language];
  document.documentElement.lang = choices.language;
  byId("title").textContent = document.title = view.title();
  byId("language").textContent = words.otherLanguage;
  byId("help").textContent = words.help;
  Object.assign(byId("letters"), { title: words.letters, ariaLabel: words.letters, ariaPressed: choices.letters });
}

byId("language").addEventListener("click", () => choose({ language: choices.language === "ja" ? "en" : "ja" }));
byId("letters").addEventListener("click", () => choose({ letters: !choices.letters }));
view.update(game);
choose({});
