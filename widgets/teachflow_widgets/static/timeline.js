// Moves a line along the timeline, with the slider or the pointer, and says what is held there.
function start(view, readings) {
  const [slider, picture] = [view.querySelector("input"), view.querySelector("svg")];
  function read() {
    const { x, words } = readings[slider.value];
    view.querySelector("[data-cursor]").setAttribute("transform", `translate(${x} 0)`);
    for (const [i, label] of view.querySelectorAll("[data-reading]").entries()) {
      label.textContent = words[i];
    }
    slider.setAttribute("aria-valuetext", words.join(", "));
  }
  slider.addEventListener("input", read);
  picture.addEventListener("pointermove", (event) => {
    const point = new DOMPoint(event.clientX, event.clientY);
    const { x } = point.matrixTransform(picture.getScreenCTM().inverse());
    const distances = readings.map((reading) => Math.abs(reading.x - x));
    slider.value = distances.indexOf(Math.min(...distances));
    read();
  });
  read();
}
