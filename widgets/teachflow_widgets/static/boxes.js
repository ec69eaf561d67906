// The browser opens and closes the boxes. This adds the arrow keys, as in a tree of files.
function start(view) {
  const visible = () => [...view.querySelectorAll("summary")].filter((s) => s.checkVisibility());
  view.addEventListener("keydown", (event) => {
    const heads = visible();
    const at = heads.indexOf(event.target);
    if (at < 0) return;
    const box = event.target.parentElement;
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: heads.length - 1 }[event.key];
    if (next !== undefined) heads[next]?.focus();
    else if (event.key === "ArrowRight") box.open = true;
    else if (event.key !== "ArrowLeft") return;
    else if (box.open) box.open = false;
    else box.parentElement.closest("details")?.firstElementChild.focus();
    event.preventDefault();
  });
  for (const button of view.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      for (const box of view.querySelectorAll("details details")) box.open = "open" in button.dataset;
    });
  }
}
