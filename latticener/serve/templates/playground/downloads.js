// A spreadsheet would run these as formulas, or drop digits from them, but for an apostrophe.
const NOT_KEPT = /^[\t\r\n]|^\s*([-=+@－＝＋＠]|(0\d+|\d{12,}|\d+[eE]\d+)\s*$)/;

function cellOf(value = "") {
  if (typeof value === "number") return value;
  const text = [value].flat().join("; ");
  return `"${NOT_KEPT.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function csvOf(records, keys) {
  const rows = [keys, ...records.map((record) => keys.map((key) => record[key]))];
  // Without the byte order mark, Excel reads the file in the system's encoding.
  return `\ufeff${rows.map((row) => `${row.map(cellOf).join(",")}\r\n`).join("")}`;
}

function offer(button, download, content) {
  byId(button).onclick = () => {
    const href = URL.createObjectURL(new Blob([content()]));
    Object.assign(element("a"), { href, download }).click();
  };
}

function offerEntities(record) {
  const keys = ["text", "label", "value", "start", "end", "score"];
  offer("entities-csv", "entities.csv", () => csvOf(record.entities, keys));
  offer("entities-json", "entities.json", () => `${JSON.stringify(record)}\n`);
}

function offerNames(rows) {
  const keys = ["name", "label", "count", "documents", "aliases"];
  offer("names-csv", "names.csv", () => csvOf(rows, keys));
  offer("names-json", "names.json", () => `${JSON.stringify(rows)}\n`);
}
