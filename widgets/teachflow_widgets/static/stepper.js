// Moves through the recorded steps, and lights the current one in the graph.
function start(view, { steps, tables, listings }) {
  const [stepper, slider, canvas] = [".tf-stepper", "input", ".tf-canvas"].map((selector) =>
    view.querySelector(selector),
  );
  const graphs = [...canvas.children];
  const detail = view.querySelector(".tf-detail");
  const cues = [canvas, detail].map(cueScrolling);
  let current = 0;

  const moves = {
    first: () => 0,
    previous: () => current - 1,
    next: () => current + 1,
    last: () => steps.length - 1,
  };
  const keys = {
    Home: "first", End: "last",
    ArrowLeft: "previous", ArrowDown: "previous", ArrowRight: "next", ArrowUp: "next",
  };

  function goTo(index) {
    current = Math.max(0, Math.min(steps.length - 1, index));
    const step = steps[current];
    stepper.className = `tf-stepper tf-in-${step.phase}`;
    slider.value = current + 1;
    slider.setAttribute("aria-valuetext", `${current + 1} of ${steps.length}: ${step.name}`);
    view.querySelector(".tf-position").textContent = `Step ${current + 1} of ${steps.length}`;
    for (const graph of graphs) graph.classList.toggle("tf-hidden", graph !== graphs[step.graph]);
    showCode(view.querySelector(".tf-code"), listings[step.listing], step);
    showDetail(detail, tables, step);
    detail.scrollTop = 0;
    bringIntoView(canvas, light(graphs[step.graph], step.op));
    for (const update of cues) update();
  }

  for (const button of view.querySelectorAll("button")) {
    button.addEventListener("click", () => goTo(moves[button.name]()));
  }
  slider.addEventListener("input", () => goTo(slider.value - 1));
  stepper.addEventListener("keydown", (event) => {
    if (!(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    goTo(moves[keys[event.key]]());
  });
  canvas.addEventListener("click", (event) => {
    const op = Number(event.target.closest("[data-op]")?.dataset.op);
    const matches = (step) => step.op === op && step.graph === steps[current].graph;
    const later = steps.findIndex((step, index) => index > current && matches(step));
    const found = later >= 0 ? later : steps.findIndex(matches);
    if (found >= 0) goTo(found);
  });

  slider.style.setProperty("--tf-track", phaseStripes(steps));
  goTo(0);
  new ResizeObserver(() => bringIntoView(canvas, canvas.querySelector(".tf-op.tf-lit"))).observe(canvas);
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

// Colours the slider's track by phase, so that it doubles as a map of the run.
function phaseStripes(steps) {
  const stops = steps.flatMap(({ phase }, index) => {
    if (phase === steps[index + 1]?.phase) return [];
    return `var(--tf-${phase}) 0 ${(100 * (index + 0.5)) / Math.max(steps.length - 1, 0.5)}%`;
  });
  return `linear-gradient(to right, ${stops.join()})`;
}
