// Follows one weight: its value, its gradient and its update, each a button that leads to its step.
function weightTrail(picker, strip, { steps, weights, spots }, walker) {
  const cellPicker = strip.querySelector("select");
  const buttons = [...strip.querySelectorAll("button")];
  const chosen = () => weights[picker.value];
  // A weight has a trail for each training step. The one that has begun is shown.
  const trailAt = (at) => chosen().trails.findLast(([value]) => value.step <= at) ?? chosen().trails[0];

  let tables = new Map(); // those on screen, by number

  function show(at, drawn = tables) {
    tables = drawn;
    strip.classList.toggle("tf-hidden", !chosen());
    for (const table of tables.values()) unmark(table);
    if (!chosen()) return;
    markCell(at);
    trailAt(at).forEach((stop, index) => {
      const button = buttons[index];
      button.lastChild.textContent = stop ? stop.numbers[cellPicker.selectedIndex] : ptr("no value", "none");
      button.setAttribute("aria-disabled", !stop);
      button.setAttribute("aria-current", stop?.step === at);
    });
  }

  // A cell that a table leaves out gets a line of its own there, and a frame on its picture.
  function markCell(at) {
    const { trails, cells } = chosen();
    const cell = cellPicker.selectedIndex;
    for (const [number, weight, trail, stop, spot] of steps[at].followed) {
      if (weights[weight] !== chosen() || trails[trail] !== trailAt(at)) continue;
      const [table, place] = [tables.get(number), spots[spot][cell]];
      unmark(table);
      if (Number.isInteger(place)) {
        placesIn(table)[place].classList.add("tf-followed");
        continue;
      }
      const text = element("tf-followed", trails[trail][stop].numbers[cell]);
      const line = element("tf-outside", element("tf-remark", cells[cell]), text);
      table.querySelector(".tf-numbers, .tf-preview").after(line);
      if (place) addFrame(table, place, "tf-followed-spot");
    }
  }

  function unmark(table) {
    for (const added of table.querySelectorAll(".tf-outside, .tf-followed-spot")) added.remove();
    table.querySelector(".tf-followed")?.classList.remove("tf-followed");
  }

  function go(direction) {
    const stops = chosen()?.trails.flat() ?? [];
    const isStop = (_, index) => stops.some((stop) => stop?.step === index);
    walker.goTo(nextMatch(steps, walker.at, isStop, direction));
  }

  picker.addEventListener("change", () => {
    cellPicker.replaceChildren(...(chosen()?.cells ?? []).map((cell) => new Option(cell)));
    strip.querySelector(".tf-remark").textContent = chosen()?.remark ?? "";
    walker.goTo(chosen() ? trailAt(walker.at)[0].step : walker.at);
  });
  cellPicker.addEventListener("change", () => show(walker.at));
  buttons.forEach((button, index) => {
    button.addEventListener("click", () => walker.goTo(trailAt(walker.at)[index]?.step));
  });
  return { show, go };
}
