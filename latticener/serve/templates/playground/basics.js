const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");
const plural = (number, one, many) => `${number ? counted(number) : "No"} ${number === 1 ? one : many}`;

// Strings become text nodes, so markup in them stays text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const rowOf = (...cells) => element("tr", ...cells.map((cell) => element("td", cell)));

function coloured(made, label) {
  const [ink, tint] = COLOURS.get(label) ?? ["var(--faint)", "white"];
  made.style.setProperty("--ink", ink);
  made.style.setProperty("--tint", tint);
  return made;
}

const markOf = (label, content = "") =>
  coloured(element("mark", content, element("small", label ?? "")), label);

async function post(route, query, signal) {
  const body = JSON.stringify(query);
  const excess = new Blob([body]).size / LIMITS.body;
  if (excess > 1) {
    const length = [...query.text].length;
    const room = Number(((0.95 * length) / excess).toPrecision(2));
    throw new Error(
      `The text has ${counted(length)} characters, and this server takes about ` +
        `${counted(room)} at a time. Try a part of it, or run latticener predict on the file.`,
    );
  }
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(route, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.detail ?? `The server answered ${response.status}.`);
}

// A panel's new request gives up its last, so that a slow answer never replaces a newer one.
const latest = new Map();

// Gives undefined if it was given up, and null if it failed, and then the panel says why.
async function ask(panel, route, query) {
  latest.get(panel)?.abort();
  latest.set(panel, new AbortController());
  const { signal } = latest.get(panel);
  panel.ariaBusy = "true";
  const [{ value = null, reason }] = await Promise.allSettled([post(route, query, signal)]);
  if (signal.aborted) return;
  panel.ariaBusy = "false";
  panel.querySelector(".fault").textContent = reason?.message ?? "";
  return value;
}
