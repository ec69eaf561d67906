// Finds ops in a graph's picture, and marks them.

// The ops that a click means: the one under it, or else those that write or read the value under it.
function opsAt(graph, target) {
  const { op, value } = target.closest("[data-op], [data-value]")?.dataset ?? {};
  if (value === undefined) return [Number(op)];
  const touching = (way) => [...graph.querySelectorAll(`[data-${way}~="${value}"]`)];
  const writers = touching("writes");
  return (writers.length > 0 ? writers : touching("reads")).map((found) => Number(found.dataset.op));
}

// The op that failed stays marked, whichever step is shown.
function cross(graph, op) {
  const failed = graph.querySelector(`[data-op="${op}"]`);
  failed?.classList.add("tf-failed");
  failed?.querySelector(".tf-sign")?.replaceChildren("✕");
}

// Lights an op with the values that it reads and writes, and returns it.
function light(graph, id) {
  for (const lit of graph.querySelectorAll(".tf-lit")) lit.classList.remove("tf-lit");
  const op = graph.querySelector(`[data-op="${id}"]`);
  if (!op) return null; // a very large graph is not drawn to its end
  const selectors = [`[data-op="${id}"]`, `[data-into="${id}"]`];
  for (const value of `${op.dataset.reads} ${op.dataset.writes}`.split(" ")) {
    // If the value has a wire of its own into this op, its wires into other ops stay dark.
    const wired = graph.querySelector(`[data-value="${value}"][data-into="${id}"]`);
    selectors.push(`${wired ? ".tf-value" : ""}[data-value="${value}"]`);
  }
  for (const part of graph.querySelectorAll(selectors.join())) part.classList.add("tf-lit");
  return op;
}

// On a backward step, marks the forward op. Each graph numbers its own, but only one is on show.
function mirror(canvas, id) {
  for (const op of canvas.querySelectorAll(".tf-mirrored")) op.classList.remove("tf-mirrored");
  for (const op of canvas.querySelectorAll(`[data-op="${id}"]`)) op.classList.add("tf-mirrored");
}
