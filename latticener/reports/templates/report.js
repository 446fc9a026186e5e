
// Thousands of pictures would make the page slow, so each stays packed until it is opened.
async function unpackLattice({ target: details }) {
  const bytes = Uint8Array.from(atob(details.dataset.lattice), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  details.lastElementChild.innerHTML = await new Response(stream).text();
}

for (const details of document.querySelectorAll("[data-lattice]")) {
  details.addEventListener("toggle", unpackLattice, { once: true });
}
