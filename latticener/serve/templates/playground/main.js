const PAUSE_MS = 300;
let pause;
// The inputs that were last answered, with the text's characters and its entities of every type.
let tagged = null;

function show() {
  saveChoices();
  showCode();
  showLegend(tagged?.entities);
  showView();
}

// Tags the text anew. Gives whether that went well.
async function update() {
  clearTimeout(pause);
  for (const request of latest.values()) request.abort();
  saveChoices();
  showAdded();
  byId("outcome").replaceChildren();
  byId("status").textContent = "Working…";
  const given = inputs();
  const isBlank = !given.text.trim();
  const answer = isBlank ? null : await ask(byId("results"), "predict", given);
  if (answer === undefined) return false;
  if (given.text !== tagged?.text) Object.assign(place, { offset: 0, chosen: null });
  // Offsets count code points, and a JavaScript string's own indices do not.
  tagged = answer && { ...given, entities: answer.entities, characters: [...given.text] };
  byId("results").hidden = isBlank;
  byId("status").textContent = tagged ? plural(tagged.entities.length, "entity", "entities") : "";
  if (isBlank) byId("status").textContent = "Type or paste some text above.";
  show();
  return isBlank || Boolean(tagged);
}

function updateAfterPause(event) {
  clearTimeout(pause);
  // While an input method is composing, the box holds pinyin and not yet the text.
  if (!event.isComposing) pause = setTimeout(update, PAUSE_MS);
}

byId("text").addEventListener("input", updateAfterPause);
byId("text").addEventListener("compositionend", updateAfterPause);
byId("today").addEventListener("input", updateAfterPause);
byId("style").addEventListener("change", show);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  update();
});
addEventListener("pagehide", saveChoices);
restoreChoices();
update();
