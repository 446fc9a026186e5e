// To lay out many thousands of marks would freeze the tab, so they come a page at a time.
const PAGE = 300;

// Each page starts at an entity that lies inside no other.
function pagesOf(entities) {
  const pages = [[]];
  let reach = 0;
  for (const entity of [...entities].sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (pages.at(-1).length >= PAGE && entity.start >= reach) pages.push([]);
    pages.at(-1).push(entity);
    reach = Math.max(reach, entity.end);
  }
  return pages;
}

// Where the visitor is: the offset at which the page starts, and the entity that they clicked.
const place = { offset: 0, chosen: null };
// The mark and the row of each entity on the page.
const shown = new Map();

const keptEntities = () => tagged.entities.filter(({ label }) => !types.size || types.has(label));

function choose(entity) {
  place.chosen = entity;
  for (const [own, parts] of shown) for (const part of parts) part.ariaCurrent = own === entity;
  return showLattice();
}

async function inspect(entity) {
  if (await choose(entity)) byId("explanation").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

// Goes to an entity that may be on another page, in another view or of another type.
function reveal(entity) {
  if (types.size) types.add(entity.label);
  Object.assign(place, { offset: entity.start, chosen: entity });
  view = "predict";
  show();
  const [mark] = shown.get(entity);
  mark.scrollIntoView({ block: "center" });
}

function markAndRow(entity, content) {
  const { text, label, value = "", start, end, score } = entity;
  const mark = Object.assign(markOf(label, content), { tabIndex: 0, title: value });
  const row = rowOf(text, markOf(label), value, start, end, score.toFixed(3));
  mark.onkeydown = (event) => void (event.key === "Enter" && event.target === mark && mark.click());
  mark.onclick = row.onclick = (event) => {
    event.stopPropagation();
    inspect(entity);
  };
  return [mark, row];
}

// The text from `from` to `to`, with a mark for each entity. `waiting` has the next one last.
function marks(waiting, from, to) {
  const marked = new DocumentFragment();
  const between = (start, end) => tagged.characters.slice(start, end).join("");
  let done = from;
  while (waiting.length && waiting.at(-1).start < to) {
    const entity = waiting.pop();
    const [mark, row] = markAndRow(entity, marks(waiting, entity.start, entity.end));
    shown.set(entity, [mark, row]);
    marked.append(between(done, entity.start), mark);
    done = entity.end;
  }
  marked.append(between(done, to));
  return marked;
}

function showPaging(pages, number) {
  byId("paging").hidden = pages.length === 1;
  byId("page").textContent = `Page ${number + 1} of ${counted(pages.length)}`;
  for (const [id, next] of [["earlier", pages[number - 1]], ["later", pages[number + 1]]]) {
    byId(id).disabled = !next;
    byId(id).onclick = () => {
      place.offset = next[0].start;
      showEntities();
      byId("marked").scrollTop = byId("table").scrollTop = 0;
    };
  }
}

// It stays on the visitor's page and entity, so that to add a name does not lose their place.
function showEntities() {
  const entities = keptEntities();
  const pages = pagesOf(entities);
  const number = Math.max(pages.findLastIndex(([first]) => first?.start <= place.offset), 0);
  const own = pages[number];
  const to = pages[number + 1]?.[0].start ?? tagged.characters.length;
  shown.clear();
  byId("marked").replaceChildren(marks(own.toReversed(), number ? own[0].start : 0, to));
  byId("entities").replaceChildren(...own.map((entity) => shown.get(entity)[1]));
  showPaging(pages, number);
  offerEntities({ text: tagged.text, entities });
  choose(own.find(({ start, end }) => start === place.chosen?.start && end === place.chosen.end));
}
