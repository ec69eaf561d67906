// Draws the pane that changes with every step: the op's formula and numbers.
// Gives the tables that it drew.
function showDetail(pane, tables, step) {
  const drawn = new Map(); // by the number of the table
  const draw = (number) => drawn.set(number, drawTable(tables[number])).get(number);
  if (pane.contains(document.activeElement)) pane.closest(".tf-stepper").focus();
  const heading = element(
    "tf-heading",
    element("tf-op-name", step.name),
    element("tf-phase", phaseName(step.phase)),
    ...step.context.map((words) => element("tf-context", words)),
  );
  const groups = step.changes.map(([before, after]) => fromTo([draw(before)], [draw(after)]));
  // In an update the weight comes first, then its gradient, then the optimizer's own state.
  groups.splice(1, 0, fromTo(step.inputs.map(draw), step.outputs.map(draw)));
  const formula = element("tf-formula", ...step.formula.split("\n").map(drawFormula));
  const legend = step.legend ? [element("tf-legend", step.legend)] : [];
  pane.replaceChildren(heading, formula, ...legend, element("tf-tables", ...groups));
  showOrigins(pane, step, drawn);
  if (step.error) showError(pane, step.error);
  return drawn;
}

function phaseName(phase) {
  return { forward: ptr("a phase", "forward"), backward: ptr("a phase", "backward"), update: ptr("a phase", "update") }[phase] ?? phase;
}

// A line wraps between its innermost brackets, and inside them only if it must.
function drawFormula(line) {
  const pieces = line.split(/(\w*\([^()]*\))/);
  return element("", ...pieces.map((piece, index) => (index % 2 ? element("tf-bracketed", piece) : piece)));
}

function fromTo(sources, results) {
  const group = element("tf-group", ...sources);
  if (results.length === 0) return group;
  const arrow = sources.length > 0 ? [element("tf-arrow", "→")] : [];
  group.append(element("tf-results", ...arrow, ...results));
  return group;
}

function drawTable(table) {
  const heading = [element("tf-table-name", table.name), element("tf-remark", table.type)];
  const remarks = table.notes.map((note) => element("tf-remark", note));
  const draw = table.tags ? drawCells : table.images ? drawPreview : drawNumbers;
  return element("tf-table", ...heading, draw(table), ...remarks);
}

function drawPreview({ name, images, size: [height, width] }) {
  const tiles = images.map((src) => Object.assign(new Image(), { src, alt: name }));
  for (const tile of tiles) Object.assign(tile.style, { width: `${width}px`, height: `${height}px` });
  return element("tf-preview", ...tiles);
}

function drawNumbers({ rows }) {
  const cells = rows.flat().map((text) => element(cellStyle(text), text));
  const numbers = element("tf-numbers", ...cells);
  numbers.style.gridTemplateColumns = `repeat(${rows[0]?.length ?? 1}, auto)`;
  return numbers;
}

function cellStyle(text) {
  if (/NaN|inf/.test(text)) return "tf-alarm";
  return /[…⋮⋱]/.test(text) ? "tf-omitted" : "";
}

function showError(detail, error) {
  detail.querySelector(".tf-phase").textContent = tr("✕ stopped here");
  detail.querySelector(".tf-formula").replaceChildren(...error.split("\n").map((line) => element("", line)));
}
