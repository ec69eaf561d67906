// Moves through the recorded steps, and lights the current one in the graph.
const KEYS = {
  Home: "first", End: "last",
  ArrowLeft: "previous", ArrowDown: "previous", ArrowRight: "next", ArrowUp: "next",
  f: "forward", b: "backward", u: "update",
};
const SHIFTED_KEYS = { ArrowRight: "over", ArrowLeft: "back", ArrowUp: "out" };

function start(view, data) {
  const { steps, tables, spans } = data;
  const part = (selector) => view.querySelector(selector);
  const [stepper, slider, canvas, detail] = [".tf-stepper", "[type=range]", ".tf-canvas", ".tf-detail"].map(part);
  const graphs = [...canvas.children];
  const reveals = graphs.map((graph, number) => exploreGraph(graph, data.graphs[number]));
  const litOp = () => [...graphs[steps[walker.at].graph].querySelectorAll(".tf-op.tf-lit")].at(-1);
  const cues = [canvas, detail].map(cueScrolling);
  const { moves, ahead, around } = movesThrough(steps, spans);

  // Every move of the student's own goes through here, and stops the player.
  const walker = {
    at: 0,
    goTo(index) {
      playing.pause();
      if (index !== undefined) show(index);
    },
  };
  const move = (name) => walker.goTo(moves[name](walker.at));
  const goToNext = (matches) => walker.goTo(nextMatch(steps, walker.at, matches));
  const showSource = sourcePane(part(".tf-code"), data, goToNext);
  const showMatches = searchBox(part(".tf-search"), data, walker);
  const weight = weightTrail(part(".tf-follow"), part(".tf-trail"), data, walker);
  const playing = player(part("[name=play]"), detail, () => {
    show((walker.at + 1) % steps.length);
    return walker.at < steps.length - 1;
  });

  function show(index) {
    walker.at = Math.max(0, Math.min(steps.length - 1, index));
    const step = steps[walker.at];
    stepper.className = `tf-stepper tf-in-${step.error ? "failure" : step.phase}`;
    showControls(walker.at);
    for (const graph of graphs) graph.classList.toggle("tf-hidden", graph !== graphs[step.graph]);
    showSource(step);
    showDetail(detail, tables, step);
    if (step.error) showError(detail, step.error);
    for (const [picture, op] of reveals[step.graph](step.op)) {
      light(picture, op);
      if (step.error) cross(picture, op);
    }
    detail.scrollTop = 0;
    bringIntoView(canvas, litOp());
    for (const update of cues) update();
  }

  function showControls(at) {
    slider.value = at + 1;
    slider.setAttribute("aria-valuetext", `${at + 1} of ${steps.length}: ${steps[at].name}`);
    part(".tf-position").textContent = `Step ${at + 1} of ${steps.length}`;
    for (const button of view.querySelectorAll(".tf-phases button")) {
      button.setAttribute("aria-current", button.name === steps[at].phase);
    }
    part("[name=over]").title = `Step over ${ahead(at)?.label ?? "the next op"} (Shift+→)`;
    part("[name=out]").title = `Step out of ${around(at)?.label ?? "a layer or a loop"} (Shift+↑)`;
    part("[name=out]").setAttribute("aria-disabled", !around(at));
    showMatches(at);
    weight.show(at);
  }

  function actionOf({ key, shiftKey, target }) {
    const name = (shiftKey && SHIFTED_KEYS[key]) || KEYS[key.length === 1 ? key.toLowerCase() : key];
    if (name) return () => move(name);
    return {
      " ": target.matches("[role=button]") ? () => target.click() : !target.matches("button") && playing.toggle,
      "/": () => part("[type=search]").focus(),
      "[": () => weight.go(-1),
      "]": () => weight.go(1),
    }[key];
  }

  for (const button of view.querySelectorAll(".tf-toolbar button, .tf-routes button")) {
    if (button.name in moves) button.addEventListener("click", () => move(button.name));
  }
  slider.addEventListener("input", () => walker.goTo(slider.value - 1));
  stepper.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.matches("select, [type=search]")) return event.stopPropagation(); // their own keys
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  canvas.addEventListener("click", (event) => {
    const { graph } = steps[walker.at];
    const ops = opsAt(event.target.closest(".tf-picture"), event.target);
    goToNext((step) => step.graph === graph && ops.includes(step.op));
  });

  slider.style.setProperty("--tf-track", phaseStripes(steps));
  show(steps.at(-1).error ? steps.length - 1 : 0);
  new ResizeObserver(() => bringIntoView(canvas, litOp())).observe(canvas);
}

// The ops that a click means: the one under it, or else those that write or read the value under it.
function opsAt(graph, target) {
  const { op, value } = target.closest("[data-op], [data-value]")?.dataset ?? {};
  if (value === undefined) return [Number(op)];
  const touching = (way) => [...graph.querySelectorAll(`[data-${way}~="${value}"]`)];
  const writers = touching("writes");
  return (writers.length > 0 ? writers : touching("reads")).map((found) => Number(found.dataset.op));
}

function showError(detail, error) {
  detail.querySelector(".tf-phase").textContent = "✕ stopped here";
  detail.querySelector(".tf-formula").replaceChildren(...error.split("\n").map((line) => element("", line)));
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

// Colours the slider's track by phase, so that it doubles as a map of the run.
function phaseStripes(steps) {
  const stops = steps.flatMap(({ phase }, index) => {
    if (phase === steps[index + 1]?.phase) return [];
    return `var(--tf-${phase}) 0 ${(100 * (index + 0.5)) / Math.max(steps.length - 1, 0.5)}%`;
  });
  return `linear-gradient(to right, ${stops.join()})`;
}
