const EXAMPLE = "我在杭州工作";
// A clipboard, a terminal or an editor might change or obey these.
const UNSEEN = /(?! )[\p{C}\p{Z}]/gu;

function escaped(character) {
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16));
  return units.map((unit) => `\\u${unit.padStart(4, "0")}`).join("");
}

// On one line. It is both JSON and Python, but for the word for `nothing`.
function literal(value, nothing) {
  if (value === null) return nothing;
  if (typeof value === "string") return JSON.stringify(value).replace(UNSEEN, escaped);
  if (Array.isArray(value)) return `[${value.map((own) => literal(own, nothing)).join(", ")}]`;
  const entries = Object.entries(value).filter(([, own]) => own !== undefined);
  return `{${entries.map(([key, own]) => `${literal(key)}: ${literal(own, nothing)}`).join(", ")}}`;
}

function showCode() {
  const given = inputs();
  const query = queryFor(view, { ...given, text: given.text || EXAMPLE });
  const { href } = new URL(view, location);
  // A shell expands nothing in a quoted here-document, which may be longer than any argument.
  byId("curl").textContent = `\
curl '${href}' -H 'Content-Type: application/json' --data-binary @- <<'END'
${literal(query, "null")}
END
`;
  byId("python").textContent = `\
import json
from urllib.request import Request, urlopen

body = json.dumps(${literal(query, "None")})
request = Request("${href}", body.encode(), {"Content-Type": "application/json"})
with urlopen(request) as response:
    print(json.load(response))
`;
}

// The newer navigator.clipboard is missing on a page that another machine serves with no TLS.
for (const button of document.querySelectorAll(".copy")) {
  button.onclick = () => {
    getSelection().selectAllChildren(button.closest("figure").querySelector("pre"));
    document.execCommand("copy");
  };
}
