const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");

// Strings become text nodes, so markup in them stays text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function markOf(label, content) {
  const mark = element("mark", content, element("small", label ?? ""));
  const [ink, tint] = COLOURS.get(label) ?? ["var(--faint)", "white"];
  mark.style.setProperty("--ink", ink);
  mark.style.setProperty("--tint", tint);
  return mark;
}

function say(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}

// A route's new request gives up its last, so that a slow answer never replaces a newer one.
const latest = new Map();

function giveUp(route) {
  latest.get(route)?.abort();
  latest.set(route, new AbortController());
  return latest.get(route).signal;
}

async function post(route, query) {
  const signal = giveUp(route);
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
    signal.throwIfAborted();
    throw new Error("The server does not answer. Check that it is still running.");
  });
  const answer = await response.json().catch(() => null);
  signal.throwIfAborted();
  if (response.ok && answer) return answer;
  throw new Error(answer?.detail ?? `The server answered ${response.status}.`);
}

function fail(error, stale) {
  if (error.name === "AbortError") return;
  stale.hidden = true;
  say(error.message, true);
}
