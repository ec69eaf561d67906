// Shows whichever picture Python sent last.
function render({ model, el }) {
  el.className = "tf-view tf-live";
  const canvas = el.appendChild(document.createElement("div"));
  canvas.className = "tf-canvas";
  const draw = () => (canvas.innerHTML = model.get("svg")); // escaped by markup.py
  model.on("change:svg", draw);
  draw();
}

export default { render };
