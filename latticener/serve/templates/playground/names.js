// This visitor's names, each with its type or null. They travel with every request.
const names = new Map();

function showNames() {
  const chips = [...names].map(([name, label]) => {
    const remove = element("button", "×");
    Object.assign(remove, { type: "button", ariaLabel: `Remove ${name}` });
    remove.onclick = () => {
      names.delete(name);
      showNames();
    };
    const chip = markOf(label, name);
    chip.append(remove);
    return chip;
  });
  byId("names").replaceChildren(...chips);
  update();
}

byId("adding").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = byId("name").value.trim().toWellFormed();
  if (name) names.set(name, [...COLOURS.keys()][byId("type").selectedIndex] ?? null);
  byId("name").value = "";
  showNames();
});
