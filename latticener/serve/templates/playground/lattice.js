// In pixels, as the server draws them.
const CELL = 44;
const MARGINS = 32;
// A short text is drawn whole, and a long sentence only this far on each side of its entity.
const CONTEXT = 60;
let drawn;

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

async function showLattice(tagged, span, isChosen = false) {
  const section = byId("explanation");
  const length = tagged.characters.length;
  const { start, end } = length > CONTEXT ? sentenceOf(tagged, span) : { start: 0, end: length };
  drawn = { tagged, span, isChosen, columns: columnsThatFit() };
  const inside = tagged.entities.filter((entity) => entity.start < end && entity.end > start);
  const view = { start, end, columns: drawn.columns, focus: isChosen ? inside.indexOf(span) : null };
  section.ariaBusy = "true";
  try {
    const { svg } = await post("explain", { ...tagged.query, ...view });
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    byId("lattice").replaceChildren(picture);
    byId("cut").hidden = end - start === length;
    byId("cut").textContent = `These are characters ${counted(start)} to ${counted(end)}.`;
    Object.assign(section, { hidden: false, ariaBusy: "false" });
    if (isChosen) section.scrollIntoView({ block: "nearest", behavior: "smooth" });
  } catch (error) {
    fail(error, section);
  }
}

new ResizeObserver(() => {
  if (!drawn || drawn.columns === columnsThatFit()) return;
  showLattice(drawn.tagged, drawn.span, drawn.isChosen);
}).observe(byId("text"));
