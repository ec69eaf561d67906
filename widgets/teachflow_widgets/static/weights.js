// Follows one weight: its value, its gradient and its update, each a button that leads to its step.
function weightTrail(picker, strip, { steps, weights }, walker) {
  const cellPicker = strip.querySelector("select");
  const buttons = [...strip.querySelectorAll("button")];
  const chosen = () => weights[picker.value];
  // A weight has a trail for each training step. The one that has begun is shown.
  const trailAt = (at) => chosen().trails.findLast(([value]) => value.step <= at) ?? chosen().trails[0];

  function show(at) {
    strip.classList.toggle("tf-hidden", !chosen());
    if (!chosen()) return;
    trailAt(at).forEach((stop, index) => {
      const button = buttons[index];
      button.lastChild.textContent = stop ? stop.numbers[cellPicker.selectedIndex] : "none";
      button.setAttribute("aria-disabled", !stop);
      button.setAttribute("aria-current", stop?.step === at);
    });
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
