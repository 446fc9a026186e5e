// What the visitor has chosen, the requests that follow from it, and keeping it over a reload.
const FIELDS = ["text", "today", "style"];
// Each added name, with its type or null.
const added = new Map();
// With none, each route has its own default.
const types = new Set();
// The route whose answer is shown.
let view = "predict";

const inputs = () => ({
  text: byId("text").value.toWellFormed(),
  words: added.size ? Object.fromEntries(added) : undefined,
  today: byId("today").value || undefined,
});

function queryFor(route, { text, words, today }) {
  const own = { names: {}, redact: { style: byId("style").value } }[route] ?? { today };
  return { text, words, types: types.size ? [...types] : undefined, ...own };
}

// A browser may forbid storage, or run out of it. The page then only forgets on a reload.
function stored(work) {
  try {
    return work(sessionStorage);
  } catch {}
}

function saveChoices() {
  const fields = Object.fromEntries(FIELDS.map((id) => [id, byId(id).value]));
  const choices = { ...fields, added: [...added], types: [...types], view };
  stored((storage) => storage.setItem(location.pathname, JSON.stringify(choices)));
}

// The server may have another model by now, with other types.
function restoreChoices() {
  const saved = stored((storage) => JSON.parse(storage.getItem(location.pathname)));
  if (!saved) return;
  for (const id of FIELDS) byId(id).value = saved[id];
  for (const label of saved.types) if (COLOURS.has(label)) types.add(label);
  for (const [name, label] of NAME_TYPES.length ? saved.added : []) {
    added.set(name, NAME_TYPES.includes(label) ? label : null);
  }
  view = saved.view;
}
