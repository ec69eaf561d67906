// Lights the cells that made a result, as it is pointed at. workings.py makes the data.

function showOrigins(pane, step, drawn) {
  pane.classList.toggle("tf-worked", step.origins?.results.length > 0);
  if (!step.origins) return;
  const { results, sources, cut } = step.origins;
  if (cut) pane.append(element("tf-invitation", tr("The page has no room for this step's arithmetic.")));
  if (results.length === 0) return;
  const panel = element("tf-working");
  const inputs = sources.map(({ table }) => placesIn(drawn.get(table)));
  const choices = results.flatMap((result) => {
    if (result.patch) addPatch(drawn.get(result.table), result.patch);
    const places = placesIn(drawn.get(result.table));
    return result.cells.flatMap((cell, i) => (cell ? [{ result, cell, place: places[i] }] : []));
  });

  function choose({ result, cell, place }) {
    for (const lit of pane.querySelectorAll(".tf-read")) lit.classList.remove("tf-read");
    for (const [source, lit] of cell.lit.entries()) {
      for (const i of lit) markRead(inputs[source][i], source);
    }
    for (const frame of pane.querySelectorAll(".tf-spot")) frame.remove();
    for (const [table, box] of cell.frames ?? []) addFrame(drawn.get(table), box);
    for (const other of choices) {
      other.place.classList.toggle("tf-chosen", other.place === place);
      other.place.tabIndex = other.place === place ? 0 : -1;
    }
    panel.replaceChildren(...drawWorking(result, cell, sources));
  }

  for (const choice of choices) {
    const { result, cell, place } = choice;
    place.classList.add("tf-askable");
    place.setAttribute("role", "button");
    place.setAttribute("aria-label", `${cellName(result, cell.at)} = ${cell.value}`);
    for (const type of ["pointerenter", "focus"]) place.addEventListener(type, () => choose(choice));
    place.addEventListener("keydown", (event) => moveAmong(choices, choice, event));
  }
  const hint = tr("Point at a result to see its calculation");
  if (choices.length > 1) pane.querySelector(".tf-heading").append(element("tf-invitation", hint));
  pane.append(panel);
  // The panel keeps the height of its longest working, or cells would move under the pointer.
  const length = ({ cell }) => 100 * (cell.chain?.paths.length ?? 0) + `${cell.text}${cell.asides}`.length;
  choose(choices.reduce((best, choice) => (length(choice) > length(best) ? choice : best)));
  if (panel.offsetHeight > 0) panel.style.height = `${panel.offsetHeight}px`;
  choose(choices[0]);
}

// Shows where on a tensor's first picture some cells lie. The box is in hundredths of the picture.
function addFrame(table, [top, left, height, width], kind = "tf-spot") {
  const image = table.querySelector("img");
  const along = (side, share) => `${(share / 100) * parseFloat(image.style[side])}px`;
  const frame = element(kind);
  Object.assign(frame.style, {
    top: along("height", top), height: along("height", height),
    left: along("width", left), width: along("width", width),
  });
  image.before(frame);
}

function placesIn(table) {
  return [...table.querySelectorAll(".tf-numbers > *, .tf-cell")];
}

// A result that is drawn as a picture gets a few numbers to point at.
function addPatch(table, patch) {
  const numbers = [element("tf-remark", patch.label), drawNumbers(patch)];
  table.querySelector(".tf-preview").append(element("tf-patch", ...numbers));
}

function markRead(place, source) {
  place.classList.add("tf-read");
  place.style.setProperty("--tf-source", `var(--tf-hue-${source % HUES})`);
  return place;
}

// While a cell has the focus the arrows move among cells. Escape hands them back to the stepper.
function moveAmong(choices, from, event) {
  const index = choices.indexOf(from);
  const box = ({ place }) => place.getBoundingClientRect();
  const inColumn = (other) => Math.abs(box(other).left - box(from).left) < 2;
  const moves = {
    ArrowLeft: () => choices[index - 1]?.place,
    ArrowRight: () => choices[index + 1]?.place,
    ArrowUp: () => choices.slice(0, index).findLast(inColumn)?.place,
    ArrowDown: () => choices.slice(index + 1).find(inColumn)?.place,
    Escape: () => from.place.closest(".tf-stepper"),
  };
  if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  moves[event.key]()?.focus();
}
