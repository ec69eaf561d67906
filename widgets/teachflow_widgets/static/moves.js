// Where does each of the stepper's own moves lead from step `at`? To a step's index, or to undefined if nowhere.
// A span is a layer, a loop, a turn or a run: the steps from its `first` to its `last`.
function movesThrough(steps, spans) {
  const longestFirst = [...spans].sort((a, b) => b.last - b.first - (a.last - a.first));
  const ahead = (at) => longestFirst.find((span) => span.first === at + 1);
  const behind = (at) => longestFirst.find((span) => span.last === at);
  const around = (at) => longestFirst.findLast((span) => span.first <= at && at < span.last);
  const startOf = (phase) => (at) =>
    nextMatch(steps, at, (step, index) => step.phase === phase && steps[index - 1]?.phase !== phase);
  const moves = {
    // Both stop on a span's last step, since that shows what came out of it.
    over: (at) => ahead(at)?.last ?? at + 1,
    out: (at) => around(at)?.last,
    back: (at) => (behind(at)?.first ?? at) - 1,
    forward: startOf("forward"),
    backward: startOf("backward"),
    update: startOf("update"),
  };
  return { moves, ahead, around };
}

// The nearest step that matches, in a direction of 1 or -1, going round at the ends.
function nextMatch(steps, at, matches, direction = 1) {
  const found = [...steps.keys()].filter((index) => matches(steps[index], index));
  if (direction < 0) return found.findLast((index) => index < at) ?? found.at(-1);
  return found.find((index) => index > at) ?? found[0];
}
