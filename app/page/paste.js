// Games from elsewhere: pasted, dropped or chosen.

const MOST_PASTED_BYTES = 2 << 20;
const MOST_SHOWN_WARNINGS = 3;

// The bytes go to the server as they are, since a file may be in Shift_JIS. One that fails does not stop the others.
async function addGames(blobs) {
  const [games, warnings] = [[], []];
  let position = null;
  for (const blob of blobs) {
    const named = (text) => (blob.name ? `${blob.name}: ${text}` : text);
    try {
      if (blob.size > MOST_PASTED_BYTES) throw new Error(words().tooLarge);
      const found = await ask("paste", blob);
      games.push(...found.games);
      warnings.push(...found.warnings.map(named));
      position ??= found.position;
    } catch (error) {
      if (error instanceof ServerIsGone) throw error;
      warnings.push(named(error.message));
    }
  }
  if (games.length === 0 && !position) throw new Error(warnings[0]);
  await goToScreen(games.length > 1 ? "#games" : games.length === 1 ? linkTo("review", games[0]) : linkTo("analysis", position));
  notify(...(games.length > 1 ? [words().added(games.length)] : []),
    ...(warnings.length > 0 ? [words().warnings(warnings.length), ...warnings.slice(0, MOST_SHOWN_WARNINGS)] : []));
}

function openPasteDialog() {
  const text = html("textarea", { rows: 9, placeholder: words().pasteHere, "aria-label": words().pasteHere, spellcheck: false });
  const files = html("input", { type: "file", multiple: "", hidden: "" });
  const failure = html("p", { class: "lost", role: "alert" });
  const add = (blobs) => addGames(blobs).catch((error) => failure.replaceChildren(messageOf(error)));
  files.addEventListener("change", () => files.files.length > 0 && add([...files.files]));
  const dialog = openDialog({ class: "paste" }, html("h2", {}, words().paste), text, failure, files, row(
    actionButton({}, () => files.click(), words().chooseFile),
    actionButton({}, () => dialog.close(), words().cancel),
    actionButton({ class: "primary" }, () => add([new Blob([text.value])]), words().open)));
}

function listenForGames() {
  const take = (event, data) => {
    const blobs = data.files.length > 0 ? [...data.files] : [new Blob([data.getData("text/plain")])];
    if (event.target.closest?.("textarea") && data.files.length === 0) return;
    event.preventDefault();
    addGames(blobs);
  };
  document.addEventListener("paste", (event) => take(event, event.clipboardData));
  document.addEventListener("drop", (event) => take(event, event.dataTransfer));
  document.addEventListener("dragover", (event) => event.preventDefault());
  // A link or some text of this page is no game.
  document.addEventListener("dragstart", (event) => event.preventDefault());
}
