// Draws the student's code beside a step. A line that ran is a button that leads to its ops.
function sourcePane(pane, { steps, listings }, goToNext) {
  const [place, list] = [element("tf-place"), element("tf-rows")];
  pane.append(place, list);
  let shown = null;

  function drawLine([number, text], index, lines) {
    const source = element("tf-source", ...withBreaks(text));
    const hang = Math.min(text.search(/\S|$/), 8) + 2; // a wrapped line keeps some indentation
    Object.assign(source.style, { paddingLeft: `${hang}ch`, textIndent: `-${hang}ch` });
    const row = element("tf-code-line", element("tf-gutter", number), source);
    row.dataset.line = number;
    row.classList.toggle("tf-after-gap", index > 0 && lines[index - 1][0] < number - 1);
    const ranHere = (step) => step.listing === shown && step.line === number;
    if (steps.some(ranHere)) {
      row.setAttribute("role", "button");
      Object.assign(row, { tabIndex: 0, title: tr("Go to this line's next op") });
      row.addEventListener("click", () => getSelection().isCollapsed && goToNext(ranHere));
      row.addEventListener("keydown", (event) => {
        if (!["Enter", " "].includes(event.key)) return;
        event.preventDefault();
        goToNext(ranHere);
      });
    }
    return row;
  }

  function showLit() {
    const lit = list.querySelector(".tf-lit");
    list.style.setProperty("--tf-lit-height", `${lit?.offsetHeight ?? 0}px`);
    bringIntoView(list, lit);
  }
  new ResizeObserver(() => requestAnimationFrame(showLit)).observe(list); // it may resize the list

  return (step) => {
    const { label, lines } = listings[step.listing];
    if (shown !== step.listing) {
      shown = step.listing;
      if (list.contains(document.activeElement)) pane.closest(".tf-stepper").focus();
      list.replaceChildren(...lines.map(drawLine));
    }
    place.textContent = tr("{file}, line {n}", { file: label, n: step.line });
    for (const row of list.children) row.classList.toggle("tf-lit", Number(row.dataset.line) === step.line);
    showLit();
  };
}

// A line may wrap after a bracket, a comma or an equals sign, or before a dot, so names stay whole.
function withBreaks(text) {
  const pieces = text.split(/(?<=[([{,=])(?=[^\s=)\]}])|(?=\.[A-Za-z_])/);
  return pieces.flatMap((piece) => [piece, document.createElement("wbr")]);
}
