// Many systems hide scroll bars, so this lays a cue over a pane whenever there is more to see.
function cueScrolling(pane) {
  const cue = element("tf-more");
  pane.after(cue);
  function update() {
    const hidden = {
      "↑": pane.scrollTop,
      "↓": pane.scrollHeight - pane.clientHeight - pane.scrollTop,
      "←": pane.scrollLeft,
      "→": pane.scrollWidth - pane.clientWidth - pane.scrollLeft,
    };
    cue.dataset.ways = Object.keys(hidden).filter((way) => hidden[way] > 12).join("");
    cue.dataset.words = tr("scroll {arrows}", { arrows: cue.dataset.ways });
  }
  pane.addEventListener("scroll", update);
  new ResizeObserver(update).observe(pane);
  return update;
}
