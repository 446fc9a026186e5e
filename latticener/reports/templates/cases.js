const filter = document.getElementById("filter");
const cases = [...document.querySelectorAll("#cases article")];
const counted = (number) => number.toLocaleString("en");

// Neither case nor full width should stand in the way of a match.
const folded = (text) => [...text].map((c) => c.normalize("NFKC").toLowerCase()).join("");

// A range for each match in an element's text, which marks may cut and their labels interrupt.
function matches(holder, wanted) {
  const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
  const places = [];
  let text = "";
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentElement.matches("small")) continue;
    for (const { 0: character, index } of node.data.matchAll(/./gsu)) {
      text += folded(character);
      while (places.length < text.length) places.push([node, index, index + character.length]);
    }
  }
  const ranges = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    const [[startContainer, startOffset], [endContainer, , endOffset]] =
      [places[at], places[at + wanted.length - 1]];
    ranges.push(new StaticRange({ startContainer, startOffset, endContainer, endOffset }));
  }
  return ranges;
}

function applyFilter() {
  const { kind, type, text, context, count } = filter.elements;
  const wanted = folded(text.value.trim());
  const searched = context.checked ? "p" : "p mark:not(.aside)";
  const found = [];
  const fitting = cases.filter((item) => {
    item.hidden = true;
    if (type.value && !item.dataset.types.split(" ").includes(`${type.selectedIndex}`)) return false;
    if (!wanted) return true;
    const own = [...item.querySelectorAll(searched)].flatMap((holder) => matches(holder, wanted));
    found.push(...own);
    return own.length > 0;
  });
  const ofKind = (name) => fitting.filter((item) => !name || item.dataset.kind === name);
  for (const option of kind.options) {
    option.text = `${option.value || "Every kind"} (${counted(ofKind(option.value).length)})`;
  }
  const shown = ofKind(kind.value);
  for (const item of shown) item.hidden = false;
  count.value = `${counted(shown.length)} of ${counted(cases.length)} listed`;
  CSS.highlights?.set("match", found.reduce((all, range) => all.add(range), new Highlight()));
}

// The filters live in the address, so that a reload or a link keeps them.
function restoreFilter() {
  const saved = new URLSearchParams(location.search);
  const { kind, type, text, context } = filter.elements;
  for (const field of [kind, type, text]) field.value = saved.get(field.name) ?? "";
  for (const menu of [kind, type]) menu.selectedIndex = Math.max(menu.selectedIndex, 0);
  context.checked = saved.has("context");
}

function onInput() {
  const list = document.getElementById("cases");
  const wasScrolled = list.getBoundingClientRect().top < 0;
  applyFilter();
  if (wasScrolled) list.scrollIntoView();
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(filter))}${location.hash}`);
}

if (filter) {
  filter.addEventListener("input", onInput);
  filter.addEventListener("submit", (event) => event.preventDefault());
  restoreFilter();
  applyFilter();
}
