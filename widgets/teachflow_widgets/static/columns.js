// Scrolls no further than it must, so that the columns before this one stay in sight.
function reveal(canvas, column) {
  const [outer, inner] = [canvas, column].map((part) => part.getBoundingClientRect());
  if (inner.right > outer.right - 16) canvas.scrollLeft += inner.right - outer.right + 16;
  else if (inner.left < outer.left + outer.width / 3) {
    canvas.scrollLeft += Math.max(inner.right - outer.right + 16, inner.left - outer.left - outer.width / 3);
  }
}
