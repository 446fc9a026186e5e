const PAUSE_MS = 300;
const byId = (id) => document.getElementById(id);
const input = byId("text");
let pause;
let latest = new AbortController();

// Strings become text nodes, so markup in them stays text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function say(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}

async function post(route, text, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify({ text });
  const response = await fetch(route, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The server answered ${response.status}.`);
}

// The text from `from` to `to`, with a mark for each entity. `waiting` has the next one last.
function marks(characters, waiting, from, to) {
  const marked = new DocumentFragment();
  let done = from;
  while (waiting.length && waiting.at(-1).start < to) {
    const { start, end, label } = waiting.pop();
    const mark = element("mark", marks(characters, waiting, start, end), element("small", label));
    const [ink, tint] = COLOURS.get(label);
    mark.style.setProperty("--ink", ink);
    mark.style.setProperty("--tint", tint);
    marked.append(characters.slice(done, start).join(""), mark);
    done = end;
  }
  marked.append(characters.slice(done, to).join(""));
  return marked;
}

function showEntities(characters, entities) {
  const rows = new DocumentFragment();
  for (const { start, end, label, text, score } of entities) {
    const cells = [text, label, start, end, score.toFixed(3)];
    rows.append(element("tr", ...cells.map((cell) => element("td", cell))));
  }
  const waiting = [...entities].sort((a, b) => b.start - a.start || a.end - b.end);
  byId("marked").replaceChildren(marks(characters, waiting, 0, characters.length));
  byId("entities").replaceChildren(rows);
  byId("table").hidden = entities.length === 0;
  byId("results").hidden = false;
  say(entities.length === 1 ? "1 entity" : `${entities.length || "No"} entities`);
}

function showLattice(svg, isCut) {
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  byId("lattice").replaceChildren(picture);
  byId("cut").hidden = !isCut;
  byId("explanation").hidden = false;
}

async function update() {
  clearTimeout(pause);
  latest.abort(); // A slow answer must never replace a newer one.
  const { signal } = (latest = new AbortController());
  // Offsets count code points, and a JavaScript string's own indices do not.
  const characters = [...input.value.replace(/\p{Surrogate}/gu, "\ufffd")];
  if (characters.length === 0) {
    byId("results").hidden = byId("explanation").hidden = true;
    return say("");
  }
  say("Working…");
  let stale = byId("results");
  try {
    const { entities } = await post("predict", characters.join(""), signal);
    showEntities(characters, entities);
    stale = byId("explanation");
    const { svg } = await post("explain", characters.slice(0, MAX_EXPLAINED).join(""), signal);
    showLattice(svg, characters.length > MAX_EXPLAINED);
  } catch (error) {
    if (signal.aborted) return;
    stale.hidden = byId("explanation").hidden = true;
    say(error.message, true);
  }
}

function updateAfterPause(event) {
  clearTimeout(pause);
  // While an input method is composing, the box holds pinyin and not yet the text.
  if (!event.isComposing) pause = setTimeout(update, PAUSE_MS);
}

input.addEventListener("input", updateAfterPause);
input.addEventListener("compositionend", updateAfterPause);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  update();
});
update();
