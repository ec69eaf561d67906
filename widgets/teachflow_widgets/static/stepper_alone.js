// The stepper as a view of its own. travel.js starts it inside another.
function start(view, data) {
  startStepper(view, data);
}
