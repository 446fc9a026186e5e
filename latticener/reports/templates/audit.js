
const byId = (id) => document.getElementById(id);
const { texts, findings } = JSON.parse(byId("findings").textContent);
const keys = new Map(cases.map((item, index) => [item, `latticener-audit-${findings[index].key}`]));
const undoable = [];
let current;

// A case's decision is "accepted", "rejected", or "" while it is open.
const decisionOf = (item) => item.dataset.decision;

// A browser may forbid storage, or run out of it.
function stored(work) {
  try {
    return work(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
}

function show(item, decision) {
  item.dataset.decision = decision;
  for (const button of item.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.value === decision);
  }
}

function showProgress() {
  const count = (decision) => cases.filter((item) => decisionOf(item) === decision).length;
  const [left, accepted, rejected] = ["", "accepted", "rejected"].map(count).map(counted);
  byId("progress").textContent = `${left} left, ${accepted} accepted, ${rejected} rejected`;
  byId("download").disabled = byId("clear").disabled = !cases.some(decisionOf);
}

function restoreDecisions() {
  for (const [item, key] of keys) show(item, stored((storage) => storage.getItem(key)) ?? "");
  showProgress();
}

function save(changes) {
  for (const [item, decision] of changes) {
    const key = keys.get(item);
    stored((storage) => (decision ? storage.setItem(key, decision) : storage.removeItem(key)));
    show(item, decision);
  }
  showProgress();
}

function decide(items, decision) {
  undoable.push(items.map((item) => [item, decisionOf(item)]));
  save(items.map((item) => [item, decision]));
}

function undo() {
  const earlier = undoable.pop() ?? [];
  save(earlier);
  goTo(earlier[0]?.[0]);
}

function select(item) {
  current?.classList.remove("current");
  (current = item).classList.add("current");
}

function goTo(item) {
  if (!item) return;
  select(item);
  item.scrollIntoView({ block: "center" });
}

function isInView(item) {
  const { top, bottom } = item.getBoundingClientRect();
  const middle = (top + bottom) / 2;
  return middle > Math.max(byId("controls").getBoundingClientRect().bottom, 0) && middle < innerHeight;
}

// Nobody should decide what they cannot see, so after a scroll or a filter a key first picks a case.
function onKey(event) {
  if (event.target.type === "search" || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const decision = { a: "accepted", r: "rejected" }[key];
  const step = { j: 1, k: -1 }[key];
  if (!decision && !step && key !== "u") return;
  event.preventDefault(); // Or a menu would take the letter for a choice.
  if (event.repeat && !step) return;
  if (key === "u") return undo();
  const shown = cases.filter((item) => !item.hidden);
  const at = shown.indexOf(current);
  if (at < 0 || !isInView(current)) return goTo(shown.find(isInView) ?? shown[Math.max(at, 0)]);
  if (step) return goTo(shown[at + step]);
  decide([current], decision);
  goTo([...shown.slice(at), ...shown.slice(0, at)].find((item) => !decisionOf(item)));
}

function onClick({ currentTarget: item, target }) {
  select(item);
  if (target.matches("button")) decide([item], target.value === decisionOf(item) ? "" : target.value);
}

function download() {
  const lines = cases.flatMap((item, index) => {
    if (!decisionOf(item)) return [];
    const { record } = findings[index];
    const accepted = decisionOf(item) === "accepted";
    return `${JSON.stringify({ accepted, ...record, text: texts[record.text] })}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: "decisions.jsonl" }).click();
}

for (const item of cases) item.addEventListener("click", onClick);
byId("download").addEventListener("click", download);
byId("clear").addEventListener("click", () => {
  if (confirm("Forget every decision on this page?")) decide(cases.filter(decisionOf), "");
});
addEventListener("keydown", onKey);
addEventListener("storage", restoreDecisions);
restoreDecisions();
select(cases.find((item) => !item.hidden && !decisionOf(item)) ?? cases[0]);
if (cases.some(decisionOf)) {
  history.scrollRestoration = "manual";
  goTo(current);
}
