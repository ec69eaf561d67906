// Reads a sentence word by word, and works out the new state of one unit.
function start(view, { title, words, stories, unit, grid, numbers, starts, formulas }) {
  const canvas = view.querySelector(".tf-canvas");
  const picker = view.querySelector("[name=unit]");
  const copies = words.map((_, step) => view.querySelector(`[data-step="${step}"]`));
  const written = (number) => number.toFixed(2).replace("-", "−");
  const factor = (number) => (number < 0 ? `(${written(number)})` : written(number));

  // "{h′}" is h at the word before.
  function numberOf(name, step) {
    const [symbol, at] = name.endsWith("′") ? [name.slice(0, -1), step - 1] : [name, step];
    return (at < 0 ? starts[symbol] : numbers[symbol][at])[unit];
  }

  // A negative number gets brackets, unless it has them already, as in tanh(−0.24).
  function filledIn(formula, step) {
    const filled = formula.replace(/\{(.+?)\}/g, (_, name) => factor(numberOf(name, step)));
    return filled.replace(/\((\([^()]*\))\)/g, "$1");
  }

  const walker = walkThrough(view.firstElementChild, words.length, (step) => {
    copies.forEach((copy, at) => {
      copy.classList.toggle("tf-lit", at === step);
      copy.classList.toggle("tf-unread", at > step);
    });
    const sums = Object.entries(formulas).flatMap(([symbol, formula]) => [
      element("", `${symbol} = ${formula.replace(/[{}]/g, "")}`),
      element("", `= ${filledIn(formula, step)}`),
      element("tf-sum", `= ${written(numberOf(symbol, step))}`),
    ]);
    const remark = picker
      ? tr("For unit {unit}. A prime, as in h′, means the value at the word before.", { unit })
      : tr("A prime, as in h′, means the value at the word before.");
    view.querySelector(".tf-sums").replaceChildren(...sums, element("tf-aside", remark));
    reveal(canvas, copies[step]);
    return narrate(view, title, stories[step]);
  });

  function pick(wanted) {
    unit = Math.max(0, Math.min(grid.units - 1, Math.floor(wanted)));
    copies.forEach((copy, step) => {
      for (const block of copy.querySelectorAll("[data-symbol]")) {
        block.querySelector("text").textContent = written(numberOf(block.dataset.symbol, step));
        const ring = block.querySelector(".tf-ring");
        ring?.setAttribute("x", (unit % grid.across) * grid.side - 0.5);
        ring?.setAttribute("y", Math.floor(unit / grid.across) * grid.side - 0.5);
      }
    });
    walker.goTo(walker.at);
  }

  if (picker) onTyped(picker, () => picker.value && pick(picker.value));
  picker?.addEventListener("change", () => (picker.value = unit));
  canvas.addEventListener("click", (event) => {
    if (picker && event.target.matches("image")) {
      const { left, top, width } = event.target.getBoundingClientRect();
      const [x, y] = [event.clientX - left, event.clientY - top].map((at) => Math.floor((at * grid.across) / width));
      pick(y * grid.across + Math.min(x, grid.across - 1));
      picker.value = unit;
    }
    const copy = event.target.closest("[data-step]");
    if (copy) walker.goTo(Number(copy.dataset.step));
  });
  fitColumns(canvas);
  pick(unit);
}
