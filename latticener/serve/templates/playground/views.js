const MOST_NAMES = 1000;

async function showNames() {
  const rows = await ask(byId("names"), "names", queryFor("names", tagged));
  if (!rows) return;
  const made = rows
    .slice(0, MOST_NAMES)
    .map(({ name, label, aliases, count }) => rowOf(name, markOf(label), aliases.join("、"), count));
  const rest = rows.length > MOST_NAMES ? `. The first ${counted(MOST_NAMES)} are shown` : "";
  byId("name-rows").replaceChildren(...made);
  byId("name-count").textContent = `${plural(rows.length, "name", "names")}${rest}.`;
  offerNames(rows);
}

async function showRedacted() {
  const query = queryFor("redact", tagged);
  const answer = await ask(byId("redact"), "redact", query);
  if (!answer) return;
  byId("redacted").textContent = answer.text;
  byId("only-hidden").textContent = query.types ? `This hides only ${query.types.join(", ")}.` : "";
  offer("redacted-text", "redacted.txt", () => answer.text);
}

// Each has the name of its route, which is also the id of its panel.
const VIEWS = { predict: showEntities, names: showNames, redact: showRedacted };

function showView() {
  for (const button of byId("views").children) {
    button.ariaPressed = button.value === view;
    byId(button.value).hidden = button.value !== view;
  }
  if (tagged) VIEWS[view]();
}

for (const button of byId("views").children) {
  button.onclick = () => {
    view = button.value;
    show();
  };
}
