// A graph on its own, outside a stepper.
function start(view, data) {
  exploreGraph(view.querySelector(".tf-graph"), data);
}
