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

// The text from `from` to `to`, with a mark for each entity. `waiting` has the next one last.
function marks(tagged, waiting, from, to) {
  const marked = new DocumentFragment();
  const between = (start, end) => tagged.characters.slice(start, end).join("");
  let done = from;
  while (waiting.length && waiting.at(-1).start < to) {
    const entity = waiting.pop();
    const mark = markOf(entity.label, marks(tagged, waiting, entity.start, entity.end));
    const choose = (event) => {
      event.stopPropagation();
      byId("marked").querySelector("[aria-current]")?.removeAttribute("aria-current");
      mark.ariaCurrent = "true";
      showLattice(tagged, entity, true);
    };
    Object.assign(mark, { tabIndex: 0, onclick: choose });
    mark.onkeydown = (event) => void (event.key === "Enter" && choose(event));
    marked.append(between(done, entity.start), mark);
    done = entity.end;
  }
  marked.append(between(done, to));
  return marked;
}

function showPage(tagged, pages, number) {
  const own = pages[number];
  const from = number ? own[0].start : 0;
  const to = pages[number + 1]?.[0].start ?? tagged.characters.length;
  const rows = own.map((entity) => {
    const cells = [entity.text, entity.label, entity.start, entity.end, entity.score.toFixed(3)];
    const row = element("tr", ...cells.map((cell) => element("td", cell)));
    row.onclick = () => showLattice(tagged, entity, true);
    return row;
  });
  byId("marked").replaceChildren(marks(tagged, own.toReversed(), from, to));
  byId("entities").replaceChildren(...rows);
  byId("marked").scrollTop = byId("table").scrollTop = 0;
  byId("table").hidden = byId("hint").hidden = own.length === 0;
  byId("paging").hidden = pages.length === 1;
  byId("page").textContent = `Page ${number + 1} of ${counted(pages.length)}`;
  for (const [id, next] of [["earlier", number - 1], ["later", number + 1]]) {
    byId(id).disabled = !pages[next];
    byId(id).onclick = () => showPage(tagged, pages, next);
  }
}

function showEntities(tagged) {
  const count = tagged.entities.length;
  showPage(tagged, pagesOf(tagged.entities), 0);
  byId("results").hidden = false;
  say(count === 1 ? "1 entity" : `${count ? counted(count) : "No"} entities`);
}
