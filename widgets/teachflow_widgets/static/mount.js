// Finds this script's view, swaps its still image for the real thing, and starts its controls.
function mount({ key, body, data }, start) {
  // Wait, since a marker that is inserted together with this script reports itself after it.
  queueMicrotask(() => {
    // The same output may be shown twice. Each copy of the script takes one copy of the view.
    const marker = [...markers()].find((each) => each.dataset.key === key);
    if (!marker) return; // the output has been replaced already
    const view = marker.parentElement;
    marker.remove();
    if (body) view.innerHTML = body; // written by markup.py, which has escaped all text
    // A notebook's frame is as tall as its outputs, which says nothing of what can be seen.
    if (self !== top) view.style.setProperty("--tf-height", `${screen.availHeight}px`);
    if (view.getRootNode() !== document) shareFonts(view.getRootNode());
    view.addEventListener("keydown", (event) => isForInputMethod(event) && event.stopPropagation(), { capture: true });
    view.addEventListener("keydown", (event) => isForView(event) && event.stopPropagation());
    if (start) start(view, data);
  });
}

// A notebook may run a script far from where it was written, or hide the view in a shadow tree.
// So a view that has yet to start holds a <tf-marker>, which reports itself wherever it is.
function markers() {
  class Marker extends HTMLElement {
    static all = new Set();
    connectedCallback() { Marker.all.add(this); }
    disconnectedCallback() { Marker.all.delete(this); }
  }
  if (!customElements.get("tf-marker")) {
    customElements.define("tf-marker", Marker);
    addEventListener("keydown", markTarget, { capture: true }); // once for the page
  }
  return customElements.get("tf-marker").all;
}

const fontsIn = (root) =>
  [...root.querySelectorAll("style")].filter((style) => /^@font-face[^;]+Teachflow/.test(style.textContent));

// A browser ignores a font that is declared inside a shadow tree.
function shareFonts(root) {
  const known = fontsIn(document).map((style) => style.textContent);
  for (const style of fontsIn(root)) if (!known.includes(style.textContent)) document.head.append(style.cloneNode(true));
}

// While Chinese is being composed, keys pick its characters. Safari sends the last key after the end.
const isForInputMethod = (event) => event.isComposing || event.keyCode === 229;

// Calls back when a box's text has changed, but not for what an input method is still composing.
function onTyped(box, react) {
  let before = box.value;
  box.addEventListener("input", (event) => event.isComposing || react());
  box.addEventListener("compositionstart", () => (before = box.value));
  box.addEventListener("compositionend", () => box.value === before || react());
}

// To a notebook an arrow means another cell, and a letter may add or delete one.
function isForView(event) {
  const shortcut = event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
  return isForInputMethod(event) || (!shortcut && !/^(Escape|F\d+)$/.test(event.key));
}

// Notebook 7 hears a key before the view does, and spares only a focused element with this mark.
function markTarget(event) {
  const { target } = event;
  if (target.closest?.(".tf-view")) target.toggleAttribute("data-lm-suppress-shortcuts", isForView(event));
}
