function showAdded() {
  const chips = [...added].map(([name, label]) => {
    const remove = element("button", "×");
    Object.assign(remove, { type: "button", ariaLabel: `Remove ${name}` });
    remove.onclick = () => {
      added.delete(name);
      update();
    };
    const chip = markOf(label, name);
    chip.append(remove);
    return chip;
  });
  byId("added").replaceChildren(...chips);
}

function outcomeOf(name) {
  if (!tagged) return [`Added ${name}.`];
  const found = tagged.entities.filter((entity) => entity.text === name);
  if (found.length) {
    const labels = [...new Set(found.map((entity) => entity.label))].join(" or ");
    const button = Object.assign(element("button", "Show it"), { type: "button" });
    button.onclick = () => reveal(found[0]);
    return [`Added ${name}: ${plural(found.length, "mention", "mentions")} as ${labels}.`, button];
  }
  const why = tagged.text.includes(name) ? "the context decided against it" : "it is not in the text";
  return [`Added ${name}, but ${why}.`];
}

byId("adding").onsubmit = async (event) => {
  event.preventDefault();
  const name = byId("name").value.trim().toWellFormed();
  byId("name").value = "";
  if (!name) return;
  added.set(name, NAME_TYPES[byId("type").selectedIndex - 1] ?? null);
  if (await update()) byId("outcome").replaceChildren(...outcomeOf(name));
};
