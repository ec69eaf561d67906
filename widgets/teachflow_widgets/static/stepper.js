// Moves through the recorded steps, and lights the current one in the graph.
function startStepper(view, data) {
  const { steps, tables, spans } = data;
  const part = (selector) => view.querySelector(selector);
  const [stepper, canvas, detail] = [".tf-stepper", ".tf-canvas", ".tf-detail"].map(part);
  const graphs = [...canvas.children];
  const reveals = graphs.map((graph, number) => exploreGraph(graph, data.graphs[number]));
  const litOp = () => [...graphs[steps[walker.at].graph].querySelectorAll(".tf-op.tf-lit")].at(-1);
  const cues = [canvas, detail].map(cueScrolling);
  const { moves, ahead, around } = movesThrough(steps, spans);
  const keys = {
    "Shift+ArrowRight": "over", "Shift+ArrowLeft": "back", "Shift+ArrowUp": "out",
    f: "forward", b: "backward", u: "update",
    "/": () => part("[type=search]").focus(),
    "[": () => weight.go(-1),
    "]": () => weight.go(1),
  };
  const walker = walkThrough(stepper, steps.length, draw, { moves, keys });
  const goToNext = (matches) => walker.goTo(nextMatch(steps, walker.at, matches));
  const showSource = sourcePane(part(".tf-code"), data, goToNext);
  const showMatches = searchBox(part(".tf-search"), data, walker);
  const weight = weightTrail(part(".tf-follow"), part(".tf-trail"), data, walker);

  function draw(at) {
    const step = steps[at];
    stepper.className = `tf-walk tf-stepper tf-in-${step.error ? "failure" : step.phase}`;
    for (const graph of graphs) graph.classList.toggle("tf-hidden", graph !== graphs[step.graph]);
    showSource(step);
    const drawn = showDetail(detail, tables, step);
    showControls(at);
    weight.show(at, drawn);
    for (const [picture, op] of reveals[step.graph](step.op)) {
      light(picture, op);
      if (step.error) cross(picture, op);
    }
    mirror(canvas, step.origins?.forward);
    detail.scrollTop = 0;
    bringIntoView(canvas, litOp());
    for (const update of cues) update();
    return step.name;
  }

  function showControls(at) {
    for (const button of view.querySelectorAll(".tf-phases button")) {
      button.setAttribute("aria-current", button.name === steps[at].phase);
    }
    part("[name=over]").title = ahead(at) ? tr("Step over {label} (Shift+→)", ahead(at)) : tr("Step over the next op (Shift+→)");
    part("[name=out]").title = around(at) ? tr("Step out of {label} (Shift+↑)", around(at)) : tr("Step out of a layer or a loop (Shift+↑)");
    part("[name=out]").setAttribute("aria-disabled", !around(at));
    showMatches(at);
  }

  canvas.addEventListener("click", (event) => {
    const { graph } = steps[walker.at];
    const ops = opsAt(event.target.closest(".tf-picture"), event.target);
    goToNext((step) => step.graph === graph && ops.includes(step.op));
  });

  part("[type=range]").style.setProperty("--tf-track", phaseStripes(steps));
  walker.goTo(steps.at(-1).error ? steps.length - 1 : 0);
  new ResizeObserver(() => bringIntoView(canvas, litOp())).observe(canvas);
  return walker;
}

// Colours the slider's track by phase, so that it doubles as a map of the run.
function phaseStripes(steps) {
  const stops = steps.flatMap(({ phase }, index) => {
    if (phase === steps[index + 1]?.phase) return [];
    return `var(--tf-${phase}) 0 ${(100 * (index + 0.5)) / Math.max(steps.length - 1, 0.5)}%`;
  });
  return `linear-gradient(to right, ${stops.join()})`;
}
