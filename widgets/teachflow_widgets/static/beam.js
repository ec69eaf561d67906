// Grows the tree of a beam search: each word is first tried, and then kept or dropped.
function start(view, { prefix, frames }) {
  const canvas = view.querySelector(".tf-canvas");
  const columns = [...view.querySelectorAll("[data-column]")];
  const fates = { kept: ptr("a path", "kept"), finished: ptr("a path", "finished"), dropped: ptr("a path", "dropped") };
  const bestEnd = columns.findLast((column) => column.querySelector(".tf-best"));

  const walker = walkThrough(view.firstElementChild, frames.length, (index) => {
    const { column, story, lit, paths, unlisted } = frames[index];
    const over = index === frames.length - 1;
    canvas.classList.toggle("tf-searching", !over); // until then, the best path is a secret
    columns.forEach((group, at) => {
      group.classList.toggle("tf-hidden", at >= column);
      group.classList.toggle("tf-newest", at === column - 1 && !over);
      group.classList.toggle("tf-undecided", at === column - 1 && !over && index % 2 === 0);
    });
    for (const twig of view.querySelectorAll("[data-twig]")) {
      twig.classList.toggle("tf-lit", lit.includes(Number(twig.dataset.twig)));
    }
    const rows = paths.flatMap(([fate, score, words]) => [
      element(`tf-fate tf-${fate}`, fates[fate]),
      element("tf-sum", score),
      element("tf-sentence", element("tf-given", prefix), ` ${words}`),
    ]);
    if (unlisted) rows.push(element("tf-aside", ptr("paths", "and {n} more", { n: unlisted })));
    view.querySelector(".tf-paths").replaceChildren(...rows);
    reveal(canvas, over ? bestEnd : columns[column - 1]);
    return narrate(view, ...story);
  });

  canvas.addEventListener("click", (event) => {
    const column = event.target.closest("[data-column]");
    if (column) walker.goTo(2 * column.dataset.column - 1);
  });
  fitColumns(canvas);
  walker.goTo(0);
}
