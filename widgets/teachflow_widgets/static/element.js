// Text is only ever appended, never parsed, so no name or source line can become markup.
function element(className, ...children) {
  const made = document.createElement("div");
  made.className = className;
  made.append(...children);
  return made;
}
