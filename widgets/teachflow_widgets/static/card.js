// Shows the slice of a tensor that the slider picks.
function start(view) {
  const slider = view.querySelector("input");
  const slices = [...view.querySelectorAll("[data-slice]")];
  slider.addEventListener("input", () => {
    const picked = slices[slider.value];
    slider.setAttribute("aria-valuetext", picked.dataset.slice);
    for (const slice of slices) slice.setAttribute("display", slice === picked ? "inline" : "none");
  });
}
