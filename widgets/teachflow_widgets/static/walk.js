// Works the toolbar and the keys of any view with steps. walk.py makes the toolbar.
//
// `draw(index, before)` shows a step and returns its name. A view may add `moves`, each from the
// current index to another, and run by the button of its name; and `keys`, for moves or functions.
function walkThrough(root, count, draw, { moves: ownMoves, keys: ownKeys, pace = 1000 } = {}) {
  const slider = root.querySelector("[type=range]");
  const moves = { first: () => 0, previous: (at) => at - 1, next: (at) => at + 1, last: () => walker.count - 1, ...ownMoves };
  const playing = player(root, pace, () => {
    show((walker.at + 1) % walker.count);
    return walker.at < walker.count - 1;
  });
  const keys = {
    Home: "first", End: "last", " ": playing.toggle,
    ArrowLeft: "previous", ArrowDown: "previous", ArrowRight: "next", ArrowUp: "next",
    ...ownKeys,
  };

  // Every move of the student's own goes through here, and stops the player.
  const walker = {
    at: 0,
    count,
    goTo(index) {
      playing.pause();
      if (index !== undefined) show(index);
    },
  };
  const move = (name) => walker.goTo(moves[name](walker.at));

  function show(index) {
    const before = walker.at;
    walker.at = Math.max(0, Math.min(walker.count - 1, index));
    const position = { n: walker.at + 1, total: walker.count };
    slider.max = walker.count;
    slider.value = walker.at + 1;
    root.querySelector(".tf-position").textContent = tr("Step {n} of {total}", position);
    slider.setAttribute("aria-valuetext", tr("{n} of {total}: {title}", { ...position, title: draw(walker.at, before) }));
  }

  for (const button of root.querySelectorAll("button")) {
    if (button.name in moves) button.addEventListener("click", () => move(button.name));
  }
  slider.addEventListener("input", () => walker.goTo(slider.value - 1));
  root.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const owners = key === " " ? "button, [role=button], " : "";
    if (event.target.matches(`${owners}select, input:not([type=range])`)) return event.stopPropagation();
    const action = (event.shiftKey && keys[`Shift+${key}`]) || keys[key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    if (action in moves) move(action);
    else action();
  });
  return walker;
}

// Writes the line under the toolbar, and returns its words.
function narrate(root, heading, sentence, ...more) {
  root.querySelector(".tf-story").replaceChildren(element("tf-phase", heading), ` ${sentence}`, ...more);
  return `${heading} ${sentence}`;
}
