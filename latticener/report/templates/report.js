const filter = document.getElementById("filter");
const cases = [...document.querySelectorAll("#errors article")];

// Neither case nor full width should stand in the way of a match.
const folded = (text) => text.normalize("NFKC").toLowerCase();

function applyFilter() {
  const { kind, type, text, count } = filter.elements;
  const wanted = folded(text.value.trim());
  for (const item of cases) {
    item.hidden = !(
      (!kind.value || item.dataset.kind === kind.value) &&
      (!type.value || item.dataset.types.split(" ").includes(type.value)) &&
      folded(item.dataset.text).includes(wanted)
    );
  }
  const shown = cases.filter((item) => !item.hidden).length;
  count.value = `${shown.toLocaleString("en")} of ${cases.length.toLocaleString("en")} listed`;
}

if (filter) {
  filter.addEventListener("input", applyFilter);
  filter.addEventListener("submit", (event) => event.preventDefault());
  applyFilter();
}
