// In pixels, as the server draws them.
const CELL = 44;
const MARGINS = 32;
// A short text is drawn whole, and a long sentence only this far on each side of its entity.
const CONTEXT = 60;
let columns;

function columnsThatFit() {
  const room = byId("text").offsetWidth - MARGINS;
  return Math.min(Math.max(Math.floor(room / CELL), 6), 21);
}

// The sentence around a span. It cuts no entity, if it can help it.
function sentenceOf({ characters, entities }, span) {
  const endsAt = (place) => /[。！？!?\n]/.test(characters[place - 1]);
  let { start, end } = span;
  while (start > Math.max(span.start - CONTEXT, 0) && !endsAt(start)) start--;
  while (end < Math.min(span.end + CONTEXT, characters.length) && !endsAt(end)) end++;
  for (const entity of entities) {
    if (entity.start < start && start < entity.end) start = entity.start;
    if (entity.start < end && end < entity.end) end = entity.end;
  }
  return { start, end: Math.min(end, start + LIMITS.explained) };
}

// Of the chosen entity, or else of the page's first. Gives whether it was drawn.
async function showLattice() {
  const { length } = tagged.characters;
  const first = tagged.characters.findIndex((character) => character.trim());
  const span = place.chosen ?? shown.keys().next().value ?? { start: first, end: first + 1 };
  const { start, end } = length > CONTEXT ? sentenceOf(tagged, span) : { start: 0, end: length };
  const inside = keptEntities().filter((entity) => entity.start < end && entity.end > start);
  columns = columnsThatFit();
  const picture = { start, end, columns, focus: place.chosen && inside.indexOf(span) };
  const query = { ...queryFor("explain", tagged), ...picture };
  const answer = await ask(byId("explanation"), "explain", query);
  if (!answer) return false;
  const svg = new DOMParser().parseFromString(answer.svg, "image/svg+xml").documentElement;
  byId("lattice").replaceChildren(svg);
  byId("cut").hidden = end - start === length;
  byId("cut").textContent = `These are characters ${counted(start)} to ${counted(end)}.`;
  return true;
}

new ResizeObserver(() => {
  if (tagged && view === "predict" && columns !== columnsThatFit()) showLattice();
}).observe(byId("text"));
