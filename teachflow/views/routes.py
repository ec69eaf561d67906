"""Finds the steps that make up a layer or a loop, and those that matter to one weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.watching.recording import Event
from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.routes import Routes, Span, Stop, Trail, Weight
from teachflow_widgets.translation import tr

MOST_CELLS = 8  # of one parameter, that can be followed
_Scope = tuple[str, Hashable]  # a label, and what tells it from others of that label
_Parameter = tuple[str, int]  # its name, and its variable's id: `==` on a variable is an op
_Seen = tuple[int, Array]  # a step, and a value there


def find_routes(runs: Sequence[Sequence[Event]], nodes: Sequence[Node]) -> Routes:
    """`runs` has the events that are shown, and `nodes` all that they may come from."""
    events = [event for run in runs for event in run]
    return Routes(_spans(runs, dict(_owners(nodes))), _weights(events))


def _spans(runs: Sequence[Sequence[Event]], owners: dict[Node, list[Node]]) -> list[Span]:
    """A span lasts for as long as one step after another is inside the same scope."""
    scopes = [
        [(tr("run {number}", number=number), None)] * (len(runs) > 1)
        + _scopes(event, owners, number)
        for number, run in enumerate(runs, 1)
        for event in run
    ]
    spans = []
    began: dict[_Scope, int] = {}
    for index, inside in enumerate([*scopes, []]):
        spans += [Span(s[0], first, index - 1) for s, first in began.items() if s not in inside]
        began = {scope: began.get(scope, index) for scope in inside}
    return [span for span in spans if span.first < span.last]


def _scopes(event: Event, owners: dict[Node, list[Node]], run: int) -> list[_Scope]:
    layer, turns = event.step.operator.layer, event.turns
    layers = [layer[: end.start()] for end in re.finditer(r"(?<=.)([./]|: |$)", layer)]
    around = [owner for node in event.step.nodes for owner in owners.get(node, [])]
    return [
        *((tr("layer {name}", name=name), (run, event.phase)) for name in layers),
        *((tr("the {op}", op=owner.operator.name), (run, owner)) for owner in around),
        *(
            (tr("iteration {number}", number=turn), (run, turns[:depth]))
            for depth, turn in enumerate(turns)
        ),
    ]


def _owners(
    nodes: Sequence[Node], around: Sequence[Node] = ()
) -> Iterator[tuple[Node, list[Node]]]:
    """Each node with the loops and branches that it is part of. A loop is part of itself."""
    for node in nodes:
        inside = [*around, node] if node.blocks else [*around]
        yield node, inside
        for block in node.blocks:
            yield from _owners(block.nodes, inside)


@dataclass
class _Sighting:
    """One parameter through one training step."""

    value: _Seen
    gradient: _Seen | None = None
    update: _Seen | None = None


def _weights(events: Sequence[Event]) -> list[Weight]:
    sightings: defaultdict[_Parameter, list[_Sighting]] = defaultdict(list)
    labels: dict[_Parameter, str] = {}
    namesakes: defaultdict[str, list[_Parameter]] = defaultdict(list)
    updates: dict[Tensor, _Parameter] = {}
    for index, event in enumerate(events):
        for x, array in _numbers(event, event.step.inputs):
            if x.role == "parameter":
                if (parameter := _parameter(x)) not in labels:
                    labels[parameter] = x.label
                    namesakes[x.name].append(parameter)
                earlier = sightings[parameter][-1:]
                over = earlier and event.phase == "forward" and _is_over(earlier[0], array)
                if over or not earlier:
                    sightings[parameter].append(_Sighting((index, array)))
        # A gradient or an update is known by its name, and among namesakes by what it came from.
        read = [updates.get(x) or _parameter(x) for node in event.step.nodes for x in node.inputs]
        for y, array in _numbers(event, event.step.outputs):
            name = y.name.removesuffix("@GRAD")
            found = namesakes[name]
            if len(found) > 1:
                sources = read if name == y.name else [(name, id(y.gradient_of))]
                found = [parameter for parameter in sources if parameter in found]
            if found and array.shape == (seen := sightings[found[0]][-1]).value[1].shape:
                if name != y.name:
                    seen.gradient = index, array
                elif event.phase == "update":
                    seen.update, updates[y] = (index, array), found[0]
    learning = [p for p, seen in sightings.items() if any(s.gradient or s.update for s in seen)]
    names = _told_apart([labels[parameter] for parameter in learning])
    return [_weight(name, sightings[parameter]) for name, parameter in zip(names, learning)]


def _parameter(x: Tensor) -> _Parameter:
    return x.name, id(x.variable)


def _told_apart(names: Sequence[str]) -> Iterator[str]:
    totals, counts = Counter(names), Counter[str]()
    for name in names:
        counts[name] += 1
        place = {"number": counts[name], "total": totals[name]}
        yield tr("{name} ({number} of {total})", name=name, **place) if totals[name] > 1 else name


def _is_over(sighting: _Sighting, value: Array) -> bool:
    """Whether a forward op that reads this value begins another training step."""
    changed = not np.array_equal(sighting.value[1], value, equal_nan=True)
    return changed or sighting.update is not None


def _numbers(event: Event, tensors: Sequence[Tensor]) -> list[tuple[Tensor, Array]]:
    arrays = [(tensor, event.arrays.get(tensor)) for tensor in tensors]
    return [
        (t, a) for t, a in arrays if isinstance(a, np.ndarray) and a.dtype.kind == "f" and a.size
    ]


def _weight(name: str, sightings: list[_Sighting]) -> Weight:
    shape, size = sightings[0].value[1].shape, sightings[0].value[1].size
    gradient = next((seen.gradient[1] for seen in sightings if seen.gradient), None)
    cells, remark = np.arange(min(size, MOST_CELLS)), ""
    if size > MOST_CELLS and gradient is not None:
        cells = np.argsort(-np.abs(gradient), axis=None, kind="stable")[:MOST_CELLS]
        remark = tr(
            "the {count} of {total:,} cells with the largest gradients",
            count=MOST_CELLS,
            total=size,
        )
    elif size > MOST_CELLS:
        remark = tr("the first {count} of {total:,} cells", count=MOST_CELLS, total=size)
    places = [[int(i) for i in np.unravel_index(cell, shape)] for cell in cells]
    labels = [f"{place}" if place else name for place in places]
    trails = [_trail(seen, cells) for seen in sightings if seen.value[1].shape == shape]
    return Weight(name, labels, cells.tolist(), remark, trails)


def _trail(seen: _Sighting, cells: Array) -> Trail:
    def stop(step: int, array: Array) -> Stop:
        return Stop(step, [number_text(number) for number in array.flat[cells]], array)

    update = None
    if seen.update:
        step, after = seen.update
        # Four digits may not show a small change, so it is given too.
        pairs = zip(seen.value[1].flat[cells].tolist(), after.flat[cells].tolist())
        numbers = [f"{number_text(new)} ({new - old:+.3g})" for old, new in pairs]
        update = Stop(step, numbers, after)
    return stop(*seen.value), stop(*seen.gradient) if seen.gradient else None, update
