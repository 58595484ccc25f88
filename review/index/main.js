// The list of a folder's reviews.

const { language: wanted, reviews } = JSON.parse(byId("data").textContent);
const language = reviewLanguage(wanted);
const words = REVIEW_WORDS[language];

function entryFor(review) {
  const link = html("a", { href: `./${encodeURIComponent(review.file)}` });
  if (!review.names) return fill(link, {}, [review.file]);
  const player = (color) => {
    const accuracy = review.accuracy?.[color] ?? null;
    return html("span", {}, COLOR_MARKS[color] + (review.names[color] || words.sides(review.sides)[color]),
      accuracy === null ? "" : html("b", {}, `${Math.round(100 * accuracy)}%`));
  };
  const date = review.headers.find(([key]) => key === "開始日時")?.[1];
  const facts = [review.file, resultText(words, review, review.plies), review.event, date].filter(Boolean);
  return fill(link, {}, [player(0), player(1), html("span", { class: "note" }, facts.join(" · "))]);
}

document.documentElement.lang = language;
byId("title").textContent = document.title = words.index;
// So that "a-2" comes before "a-10".
const { compare } = new Intl.Collator(language, { numeric: true });
reviews.sort((one, other) => compare(one.file.slice(0, -5), other.file.slice(0, -5)));
for (const review of reviews) byId("reviews").append(entryFor(review));
