// Swaps the still image in front of this script for the real view, and starts its controls.
function mount({ body, data }, start) {
  const view = document.currentScript.previousElementSibling;
  if (body) view.innerHTML = body; // written by markup.py, which has escaped all text
  if (start) start(view, data);
}
