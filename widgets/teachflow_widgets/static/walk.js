// Works the toolbar and the keys of a view of words. `draw(index)` shows a step, and returns the
// heading and the sentence that tell it. The result goes to a step, or draws the current one again.
function walkThrough(view, count, draw) {
  const slider = view.querySelector("[type=range]");
  let current = 0;
  const moves = { first: () => 0, previous: () => current - 1, next: () => current + 1, last: () => count - 1 };
  const keys = {
    Home: "first", End: "last",
    ArrowLeft: "previous", ArrowDown: "previous", ArrowRight: "next", ArrowUp: "next",
  };

  function goTo(index = current) {
    current = Math.max(0, Math.min(count - 1, index));
    const [heading, sentence] = draw(current);
    slider.value = current + 1;
    slider.setAttribute("aria-valuetext", `${current + 1} of ${count}: ${heading}`);
    view.querySelector(".tf-position").textContent = `Step ${current + 1} of ${count}`;
    view.querySelector(".tf-story").replaceChildren(element("tf-phase", heading), element("", sentence));
  }

  for (const button of view.querySelectorAll("button")) {
    button.addEventListener("click", () => goTo(moves[button.name]()));
  }
  slider.addEventListener("input", () => goTo(slider.value - 1));
  view.querySelector(".tf-walk").addEventListener("keydown", (event) => {
    if (!(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    if (event.target.type === "number") return; // its arrows are its own
    event.preventDefault();
    goTo(moves[keys[event.key]]());
  });
  return goTo;
}

// Scrolls no further than it must, so that the columns before this one stay in sight.
function reveal(canvas, column) {
  const [outer, inner] = [canvas, column].map((part) => part.getBoundingClientRect());
  if (inner.right > outer.right - 16) canvas.scrollLeft += inner.right - outer.right + 16;
  else if (inner.left < outer.left + outer.width / 3) {
    canvas.scrollLeft += Math.max(inner.right - outer.right + 16, inner.left - outer.left - outer.width / 3);
  }
}
