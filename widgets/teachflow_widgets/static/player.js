// Plays the steps one after another. `advance` takes one, and says whether more are left.
function player(root, milliseconds, advance) {
  const button = root.querySelector("[name=play]");
  const story = root.querySelector("[aria-live]");
  let timer = null;

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(tick, milliseconds) : null;
    button.textContent = playing ? tr("Pause") : tr("Play");
    story.setAttribute("aria-live", playing ? "off" : "polite"); // too fast to be read aloud
    if (playing) tick();
  }

  function tick() {
    if (!button.isConnected || !advance()) setPlaying(false);
  }

  const toggle = () => setPlaying(timer === null);
  button.addEventListener("click", toggle);
  return { toggle, pause: () => setPlaying(false) };
}
