// Shows the pipeline as it stood after any step, and lets one sample be followed through it.
function start(view, { steps }) {
  const [root, slider, picker, play, caption, canvas] = [
    ".tf-pipeline", "input", "select", "[name=play]", ".tf-caption", ".tf-canvas",
  ].map((selector) => view.querySelector(selector));
  const all = (selector) => [...view.querySelectorAll(selector)];
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const last = steps.length;
  let current = last, timer = null;

  const moves = { first: () => 1, previous: () => current - 1, next: () => current + 1, last: () => last };
  const keys = {
    Home: "first", End: "last",
    ArrowLeft: "previous", ArrowDown: "previous", ArrowRight: "next", ArrowUp: "next",
  };

  function goTo(number) {
    const forwards = number === current + 1 && number <= last;
    current = Math.max(1, Math.min(last, number));
    const step = steps[current - 1];
    for (const part of all("[data-from]")) {
      const { from, until = Infinity } = part.dataset;
      part.setAttribute("display", from <= current && current < until ? "inline" : "none");
      part.classList.toggle("tf-new", Number(from) === current);
    }
    for (const [index, stage] of all(".tf-stage").entries()) stage.classList.toggle("tf-new", index === step.stage);
    for (const [index, count] of all(".tf-held").entries()) count.textContent = step.held[index];
    slider.value = current;
    slider.setAttribute("aria-valuetext", `${current} of ${last}: ${step.title} ${step.sentence}`);
    view.querySelector(".tf-position").textContent = `Step ${current} of ${last}`;
    caption.replaceChildren(written("b", step.title), ` ${step.sentence}`, written("span", step.value));
    if (forwards && !calm.matches) fly();
  }

  // The new element comes from where it was. If the next stage keeps it, a copy goes on to there.
  function fly() {
    for (const part of all(".tf-new [data-flight]")) {
      const second = part.closest(".tf-token");
      const from = { transform: `translate(${part.dataset.flight})`, opacity: second ? 0 : 1 };
      const timing = { duration: 300, delay: second ? 280 : 0, easing: "ease-out", fill: "backwards" };
      part.animate([from, { opacity: 1, offset: 0.1 }, { transform: "none" }], timing);
    }
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, 750) : null;
    root.classList.toggle("tf-playing", playing);
    play.lastChild.textContent = playing ? "Pause" : "Play";
    caption.setAttribute("aria-live", playing ? "off" : "polite");
    if (playing) goTo(current === last ? 1 : current + 1);
  }

  function advance() {
    goTo(current + 1);
    if (current === last || !view.isConnected) setPlaying(false);
  }

  function follow(label) {
    for (const part of all("[data-samples]")) {
      const followed = part.dataset.samples.split(" ").includes(label);
      part.classList.toggle("tf-followed", followed);
      part.classList.toggle("tf-faded", Boolean(label) && !followed);
    }
  }

  function written(kind, words) {
    return Object.assign(document.createElement(kind), { textContent: words });
  }

  function move(number) {
    setPlaying(false);
    goTo(number);
  }

  const sampleAt = (event) => event.target.closest("[data-samples]")?.dataset.samples.split(" ")[0];
  for (const button of all("button")) {
    button.addEventListener("click", () => (button === play ? setPlaying(!timer) : move(moves[button.name]())));
  }
  slider.addEventListener("input", () => move(Number(slider.value)));
  picker.addEventListener("change", () => follow(picker.value));
  canvas.addEventListener("pointerover", (event) => follow(picker.value || sampleAt(event)));
  canvas.addEventListener("pointerleave", () => follow(picker.value));
  canvas.addEventListener("click", (event) => {
    picker.value = sampleAt(event) === picker.value ? "" : (sampleAt(event) ?? "");
    follow(picker.value);
  });
  root.addEventListener("keydown", (event) => {
    const space = event.key === " ";
    if (!(space || event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    if (event.target === picker || (space && event.target.matches("button"))) return; // theirs
    event.preventDefault();
    if (space) setPlaying(!timer);
    else move(moves[keys[event.key]]());
  });

  goTo(last); // the finished picture tells the whole story at first sight
  caption.replaceChildren("Press Play to watch the samples move, or point at one to follow its thread.");
  for (const part of all(".tf-new")) part.classList.remove("tf-new");
}
