// Shows the profile in the order that a button picks.
function start(view) {
  const buttons = [...view.querySelectorAll("button")];
  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      for (const [index, pane] of view.querySelectorAll("[data-order]").entries()) {
        pane.hidden = buttons[index] !== button;
      }
    });
  }
}
