const PAUSE_MS = 300;
let pause;

async function update() {
  clearTimeout(pause);
  giveUp("explain");
  drawn = null;
  byId("explanation").ariaBusy = "true";
  const text = byId("text").value.toWellFormed();
  if (!text.trim()) {
    giveUp("predict");
    byId("results").hidden = byId("explanation").hidden = true;
    return say("Type or paste some text above.");
  }
  say("Working…");
  const query = { text, words: Object.fromEntries(names) };
  try {
    const { entities } = await post("predict", query);
    // Offsets count code points, and a JavaScript string's own indices do not.
    const tagged = { query, entities, characters: [...text] };
    showEntities(tagged);
    const newest = [...names.keys()].at(-1);
    const first = tagged.characters.findIndex((character) => character.trim());
    const named = entities.find((entity) => entity.text === newest);
    if (newest && !named && text.includes(newest)) {
      byId("status").append(`. The context decided against ${newest}.`);
    }
    showLattice(tagged, named ?? entities[0] ?? { start: first, end: first + 1 });
  } catch (error) {
    fail(error, byId("results"));
  }
}

function updateAfterPause(event) {
  clearTimeout(pause);
  // While an input method is composing, the box holds pinyin and not yet the text.
  if (!event.isComposing) pause = setTimeout(update, PAUSE_MS);
}

byId("text").addEventListener("input", updateAfterPause);
byId("text").addEventListener("compositionend", updateAfterPause);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  update();
  byId("status").classList.toggle("failed", !byId("text").value.trim());
});
update();
