// Finds steps by the name of an op, a layer or a tensor, by "line 12", or else by their captions.
function searchBox(label, { steps, tables }, walker) {
  const [box, count] = [label.querySelector("input"), label.querySelector("output")];
  // An input method may type ｗ１ for w1, and Chinese is written with or without spaces.
  const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const tensorsOf = (numbers) => numbers.map((number) => tables[number].name);
  const names = steps.map((step) => {
    const changed = step.changes.map(([before]) => nameIn(tables[before].name, tr("{name} before")));
    const tensors = [...tensorsOf([...step.inputs, ...step.outputs]), ...changed];
    const layers = step.context.map((words) => nameIn(words, tr("layer {name}")));
    const variables = tensors.map((name) => name.replace(/[₀-₉]+/, "")); // h₂ is a value of h
    return [step.name, `line ${step.line}`, tr("line {n}", { n: step.line }), ...layers, ...tensors, ...variables].map(plain);
  });
  const captions = steps.map((step) => [phaseName(step.phase), ...step.context, ...tensorsOf(step.changes.flat())].map(plain));
  let words = "";
  let found = [];
  let origin = 0; // where the typing began, so that half a name does not lead past the whole one

  function find() {
    words = plain(box.value);
    const having = (texts, fits) => [...steps.keys()].filter((index) => words && texts[index].some(fits));
    // A whole name wins, or a search for w would stop at every power.
    found = having(names, (name) => name === words);
    for (const texts of [names, captions]) {
      if (found.length === 0) found = having(texts, (text) => text.includes(words));
    }
  }

  function go(from, direction) {
    walker.goTo(nextMatch(steps, from, (_, index) => found.includes(index), direction));
    tell(walker.at);
  }

  function tell(at) {
    const values = { n: found.indexOf(at) + 1, total: found.length };
    if (!words) count.textContent = "";
    else if (values.n) count.textContent = tr("{n} of {total}", values);
    else count.textContent = values.total ? tr("{total} found", values) : tr("none found");
  }

  box.addEventListener("focus", () => {
    origin = walker.at;
  });
  onTyped(box, () => {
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

// What stands for {name} in these words, if Python made them from this message.
function nameIn(words, message) {
  const [before, after = ""] = message.split("{name}");
  const fits = words.startsWith(before) && words.endsWith(after);
  return fits ? words.slice(before.length, words.length - after.length) : words;
}
