// Moves among the kept steps of a loss curve, and opens one in the stepper. travel.py has the data.
function start(view, { stops, layers, parcels }) {
  const [travel, visit] = view.querySelectorAll(".tf-travel, .tf-visit");
  const [curve, opener] = [".tf-canvas svg", "[name=open]"].map((part) => travel.querySelector(part));
  const showLayer = layerMaps(travel.querySelector(".tf-layer-maps"), layers, stops);
  const marks = [...curve.querySelectorAll("[data-kept]")];
  const placeOf = (mark) => mark.transform.baseVal[0].matrix;
  const { top = 0, bottom = 0 } = marks[0]?.parentElement.dataset ?? {};
  const cursor = shape("path", { class: "tf-cursor" });
  marks[0]?.parentElement.prepend(cursor);
  const walker = walkThrough(travel, stops.length, draw, { pace: 400 });
  let opened = null; // the stop in the stepper, and the stepper's own walker
  let pending = null;

  function draw(at) {
    const { step, loss, story, culprit, stepper } = stops[at];
    travel.classList.toggle("tf-in-failure", Boolean(story));
    travel.querySelector(".tf-position").textContent = tr("{n} of {total} kept", { n: at + 1, total: stops.length });
    for (const mark of marks) mark.classList.toggle("tf-here", mark === marks[at]);
    if (marks[at]) cursor.setAttribute("d", `M${placeOf(marks[at]).e},${top - 6}V${bottom}`);
    if (marks[at]) bringIntoView(curve.parentElement, marks[at]);
    opener.textContent = culprit === null ? tr("Open in the stepper") : tr("Go to that op");
    opener.classList.toggle("tf-hidden", !stepper);
    showLayer(at);
    clearTimeout(pending);
    if (opened) pending = setTimeout(open, 150); // an open stepper follows, once the hand rests
    const sentence = stepper
      ? tr("{loss}. {story}", { loss, story })
      : tr("{loss}. {story} For its ops, write run.recording({step}).", { loss, story, step });
    return narrate(travel, tr("Step {n}", { n: step.toLocaleString("en") }), sentence);
  }

  async function open() {
    clearTimeout(pending);
    const stop = stops[walker.at];
    const parts = Object.entries(stop.stepper ?? {}).map(async ([name, number]) => [name, await unpack(parcels[number])]);
    const { controls, ...data } = Object.fromEntries(await Promise.all(parts));
    if (stop !== stops[walker.at]) return;
    visit.classList.toggle("tf-hidden", !controls);
    if (!controls) return;
    const isAlike = opened?.stop.stepper.controls === stop.stepper.controls;
    const op = stop.culprit ?? (isAlike ? opened.walker.at : 0);
    visit.innerHTML = controls; // written by markup.py, which has escaped all text
    visit.prepend(element("tf-visit-title", tr("Inside training step {n}", { n: stop.step.toLocaleString("en") })));
    opened = { stop, walker: startStepper(visit, data) };
    opened.walker.goTo(op);
  }

  async function enter() {
    await open();
    visit.querySelector(".tf-stepper")?.focus();
  }

  function follow(event) {
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(curve.getScreenCTM().inverse());
    const distances = marks.map((mark) => Math.abs(placeOf(mark).e - x));
    const nearest = distances.indexOf(Math.min(...distances));
    if (nearest >= 0 && nearest !== walker.at) walker.goTo(nearest);
  }

  let pressedAt = null;
  curve.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pressedAt = event.clientX;
    curve.setPointerCapture(event.pointerId);
    follow(event);
  });
  curve.addEventListener("pointermove", (event) => curve.hasPointerCapture(event.pointerId) && follow(event));
  curve.addEventListener("click", async (event) => {
    if (Math.abs(event.clientX - pressedAt) > 4) return; // it was a drag
    await open();
    visit.querySelector(".tf-stepper")?.scrollIntoView({ block: "nearest" });
  });
  opener.addEventListener("click", enter);
  travel.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.target.matches("button, select")) enter();
  });
  visit.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !event.target.matches(".tf-stepper")) return;
    event.stopPropagation();
    travel.focus();
  });
  for (const button of travel.querySelectorAll("[data-stop]")) {
    button.addEventListener("click", () => walker.goTo(Number(button.dataset.stop)));
  }
  walker.goTo(Math.max(0, stops.findLastIndex((stop) => stop.landmark)));
}

function unpack(parcel) {
  const bytes = Uint8Array.from(atob(parcel), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}
