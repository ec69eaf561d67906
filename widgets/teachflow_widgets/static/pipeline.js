// Shows the pipeline as it stood after any step, and lets one sample be followed through it.
function start(view, { steps }) {
  const [root, picker, canvas] = [".tf-pipeline", "select", ".tf-canvas"].map((part) => view.querySelector(part));
  const all = (selector) => [...view.querySelectorAll(selector)];
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const walker = walkThrough(root, steps.length, draw, { pace: 750 });

  function draw(at, before) {
    const [step, number] = [steps[at], at + 1];
    for (const part of all("[data-from]")) {
      const { from, until = Infinity } = part.dataset;
      part.setAttribute("display", from <= number && number < until ? "inline" : "none");
      part.classList.toggle("tf-new", Number(from) === number);
    }
    for (const [index, stage] of all(".tf-stage").entries()) stage.classList.toggle("tf-new", index === step.stage);
    for (const [index, count] of all(".tf-held").entries()) count.textContent = step.held[index];
    if (at === before + 1 && !calm.matches) fly();
    return narrate(root, step.title, step.sentence, element("tf-carried", step.value));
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

  function follow(label) {
    for (const part of all("[data-samples]")) {
      const followed = part.dataset.samples.split(" ").includes(label);
      part.classList.toggle("tf-followed", followed);
      part.classList.toggle("tf-faded", Boolean(label) && !followed);
    }
  }

  const sampleAt = (event) => event.target.closest("[data-samples]")?.dataset.samples.split(" ")[0];
  picker.addEventListener("change", () => follow(picker.value));
  canvas.addEventListener("pointerover", (event) => follow(picker.value || sampleAt(event)));
  canvas.addEventListener("pointerleave", () => follow(picker.value));
  canvas.addEventListener("click", (event) => {
    picker.value = sampleAt(event) === picker.value ? "" : (sampleAt(event) ?? "");
    follow(picker.value);
  });

  walker.goTo(steps.length - 1); // the finished picture tells the whole story at first sight
  view.querySelector(".tf-story").textContent = tr("Press Play to watch the samples move, or point at one to follow its path.");
  for (const part of all(".tf-new")) part.classList.remove("tf-new");
}
