// Shrinks the pictures a little, if then every column fits. More columns than that scroll.
function fitColumns(canvas) {
  const row = canvas.parentElement;
  const widths = [...row.querySelectorAll(".tf-picture")].map((svg) => [svg, Number(svg.getAttribute("width"))]);
  const needed = widths.reduce((sum, [, width]) => sum + width, 0);
  const cue = cueScrolling(canvas);
  function fit() {
    const scale = row.clientWidth / needed;
    for (const [svg, width] of widths) svg.style.width = scale < 1 && scale > 0.78 ? `${scale * width}px` : "";
    cue();
  }
  fit();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(row);
}

// Scrolls no further than it must, so that the columns before this one stay in sight.
function reveal(canvas, column) {
  const [outer, inner] = [canvas, column].map((part) => part.getBoundingClientRect());
  if (inner.right > outer.right - 16) canvas.scrollLeft += inner.right - outer.right + 16;
  else if (inner.left < outer.left + outer.width / 3) {
    canvas.scrollLeft += Math.max(inner.right - outer.right + 16, inner.left - outer.left - outer.width / 3);
  }
}
