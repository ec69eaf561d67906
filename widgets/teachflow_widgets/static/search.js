// Finds steps by the name of an op, a layer or a tensor, or by "line 12".
function searchBox(label, { steps, tables }, walker) {
  const [box, count] = [label.querySelector("input"), label.querySelector("output")];
  const names = steps.map((step) => {
    const values = [...step.inputs, ...step.outputs, ...step.changes.flat()];
    const tensors = values.map((number) => tables[number].name.replace(/ (before|after)$/, ""));
    const layers = step.context.map((words) => words.replace(/^layer /, ""));
    const variables = tensors.map((name) => name.replace(/[₀-₉]+/, "")); // h₂ is a value of h
    const all = [step.name, `line ${step.line}`, ...layers, ...tensors, ...variables];
    return all.map((name) => name.toLowerCase());
  });
  let found = [];
  let origin = 0; // where the typing began, so that half a name does not lead past the whole one

  function find() {
    const words = box.value.trim().toLowerCase();
    const having = (fits) => [...names.keys()].filter((index) => words && names[index].some(fits));
    // A whole name wins, or a search for w would stop at every power.
    found = having((name) => name === words);
    if (found.length === 0) found = having((name) => name.includes(words));
  }

  function go(from, direction) {
    walker.goTo(nextMatch(steps, from, (_, index) => found.includes(index), direction));
    tell(walker.at);
  }

  function tell(at) {
    const place = found.indexOf(at) + 1;
    const words = place ? `${place} of ${found.length}` : `${found.length || "none"} found`;
    count.textContent = box.value.trim() ? words : "";
  }

  box.addEventListener("focus", () => {
    origin = walker.at;
  });
  box.addEventListener("input", () => {
    find();
    go(origin - 1, 1);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter") go(walker.at, event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      event.preventDefault();
      label.closest(".tf-stepper").focus();
    }
  });
  return tell;
}
