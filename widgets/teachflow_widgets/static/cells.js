// Draws a small tensor cell by cell, with a pair of brackets for each axis, as NumPy prints it.
const HUES = 8;

function drawCells({ shape, numbers, tags, copies }) {
  let parts = numbers.map((number, index) => drawCell(number, tags[index], copies.includes(index)));
  for (const [depth, size] of [...shape].reverse().entries()) {
    const style = `tf-axis ${depth % 2 ? "tf-down" : "tf-across"}`;
    const inner = parts;
    parts = Array.from({ length: inner.length / size }, (_, group) =>
      element(style, ...inner.slice(group * size, (group + 1) * size)),
    );
  }
  const drawn = element("tf-cells", ...parts);
  const longest = (texts) => Math.max(...texts.map((text) => text.length));
  drawn.style.setProperty("--tf-width", `${Math.max(longest(numbers), 0.8 * longest(tags), 2)}ch`);
  drawn.classList.toggle("tf-one-row", numbers.length === shape.at(-1));
  return drawn;
}

function drawCell(number, tag, isCopy) {
  const cell = element("tf-cell", element("tf-cell-tag", tag), element("tf-cell-number", number));
  cell.classList.toggle("tf-copy", isCopy);
  cell.dataset.tags = tag;
  if (!tag) return cell;
  const own = tag.split(" "); // a result of broadcasting has one from each operand
  cell.style.setProperty("--tf-left", hueOf(own[0]));
  cell.style.setProperty("--tf-right", hueOf(own.at(-1)));
  cell.addEventListener("pointerenter", () => ringTwins(cell, own));
  cell.addEventListener("pointerleave", () => ringTwins(cell, []));
  return cell;
}

function hueOf(tag) {
  const letters = [...tag.match(/[a-z]+/)[0]];
  const number = letters.reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 96, 0) - 1;
  return `var(--tf-hue-${number % HUES})`;
}

// Rings the cells that this one came from, or went to.
function ringTwins(cell, own) {
  for (const other of cell.closest(".tf-tables").querySelectorAll(".tf-cell")) {
    const theirs = other.dataset.tags.split(" ");
    const within = (some, all) => some.length > 0 && some.every((tag) => all.includes(tag));
    other.classList.toggle("tf-twin", within(own, theirs) || within(theirs, own));
  }
}
