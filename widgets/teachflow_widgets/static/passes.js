// Steps through the passes: first what one is about to change, and then the graph that it leaves.
function start(view, frames) {
  const graphs = [...view.querySelector(".tf-canvas").children];
  const rows = [...view.querySelectorAll("[data-row]")];
  const walker = walkThrough(view.firstElementChild, frames.length, draw, { pace: 2000 });

  function draw(at) {
    const [current, ...story] = frames[at];
    for (const graph of graphs) graph.classList.toggle("tf-hidden", graph !== graphs[at]);
    for (const row of rows) row.classList.toggle("tf-current", row === rows[current]);
    return narrate(view, ...story);
  }

  for (const [number, row] of rows.entries()) {
    row.addEventListener("click", () => walker.goTo(frames.findIndex(([at]) => at === number)));
  }
  walker.goTo(0);
}
