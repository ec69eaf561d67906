// Scrolls one pane, and only if needed. scrollIntoView would move the whole notebook too.
function bringIntoView(pane, target) {
  if (!target) return;
  const outer = pane.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  if (inner.top < outer.top + 12 || inner.bottom > outer.bottom - 12) {
    const toMiddle = (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
    pane.scrollTop += Math.min(toMiddle, inner.top - outer.top); // of a tall one, show the start
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    pane.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
  }
}
