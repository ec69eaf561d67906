// Shows whichever picture Python sent last.
function render({ model, el }) {
  el.className = "tf-view tf-live";
  const canvas = el.appendChild(document.createElement("div"));
  canvas.className = "tf-canvas";
  // A font counts only outside a shadow tree.
  const font = document.head.appendChild(document.createElement("div"));
  const shows = {
    language: (code) => (el.lang = code),
    font: (style) => (font.innerHTML = style),
    svg: (picture) => (canvas.innerHTML = picture), // escaped by markup.py
  };
  for (const [name, show] of Object.entries(shows)) {
    model.on(`change:${name}`, () => show(model.get(name)));
    show(model.get(name));
  }
  return () => font.remove();
}

export default { render };
