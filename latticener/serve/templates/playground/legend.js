const legend = new Map();

for (const label of COLOURS.keys()) {
  legend.set(label, coloured(element("button", label), label));
  legend.get(label).onclick = () => {
    if (!types.delete(label)) types.add(label);
    show();
  };
}
byId("legend").append(...legend.values());

byId("all-types").onclick = () => {
  types.clear();
  show();
};

// Once there are entities, each type has their number.
function showLegend(entities) {
  const groups = Map.groupBy(entities ?? [], (entity) => entity.label);
  byId("all-types").ariaPressed = types.size === 0;
  for (const [label, button] of legend) {
    button.ariaPressed = types.has(label);
    if (entities) button.dataset.count = counted(groups.get(label)?.length ?? 0);
    else delete button.dataset.count;
  }
}
