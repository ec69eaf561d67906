// Pans and zooms the picture of one sheet. A plain turn of the wheel is left to the notebook.
function panAndZoom(sheet) {
  const pane = sheet.querySelector(".tf-window");
  const outer = sheet.closest(".tf-canvas"); // in a stepper, the pane around the whole graph
  const picture = () => pane.firstElementChild;
  const room = () => (outer ? Math.max(outer.clientHeight - 40, 120) : 0.7 * Math.min(innerHeight, screen.availHeight));
  const scale = () => picture().getBoundingClientRect().width / picture().viewBox.baseVal.width;

  function fitting() {
    const { width, height } = picture().viewBox.baseVal;
    return Math.min(1, pane.clientWidth / width, room() / height);
  }

  // The spot at (x, y) on the screen, by default the pane's middle, stays where it is.
  function zoomTo(wanted, x, y) {
    const [frame, before] = [pane, picture()].map((part) => part.getBoundingClientRect());
    x ??= frame.left + frame.width / 2;
    y ??= frame.top + Math.min(frame.height, room()) / 2;
    const width = Math.max(fitting() / 2, Math.min(4, wanted)) * picture().viewBox.baseVal.width;
    pane.style.maxHeight = `${Math.ceil(room()) + 2}px`;
    picture().style.cssText = `width: ${width}px; max-width: none`;
    const [after, growth] = [picture().getBoundingClientRect(), width / before.width];
    pane.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
    sheet.dispatchEvent(new Event("tf-zoom", { bubbles: true }));
  }

  function pan(right, down) {
    const top = pane.scrollTop;
    pane.scrollBy(right, down);
    if (pane.scrollTop === top) outer?.scrollBy(0, down);
  }

  const actions = {
    "Zoom in": () => zoomTo(scale() * 1.25),
    "Zoom out": () => zoomTo(scale() / 1.25),
    Fit: () => zoomTo(fitting()),
  };
  const keys = { "+": actions["Zoom in"], "=": actions["Zoom in"], "-": actions["Zoom out"], 0: actions.Fit };
  const arrows = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] };
  // A stepper has its own use for the arrows.
  if (!outer) for (const key in arrows) keys[key] = () => pan(...arrows[key]);

  for (const name in actions) sheet.querySelector(`[data-does="${name}"]`).onclick = actions[name];
  sheet.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  });
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch arrives with ctrlKey too
    event.preventDefault();
    zoomTo(scale() * Math.exp(-event.deltaY / 400), event.clientX, event.clientY);
  });

  let pressed = null;
  pane.addEventListener("pointerdown", (event) => (pressed = event));
  pane.addEventListener("pointerup", () => (pressed = null));
  pane.addEventListener("pointermove", (event) => {
    if (!pressed || event.buttons !== 1) return;
    const [right, down] = [pressed.clientX - event.clientX, pressed.clientY - event.clientY];
    if (!pane.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < 4) return;
    pane.setPointerCapture(event.pointerId); // so that a drag does not end in a click on a box
    pan(right, down);
    pressed = event;
  });
}
