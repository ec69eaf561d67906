"""Reads a recorded training step: each layer's numbers, and the op at which trouble began."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.watching.layers import Layers
from teachflow.watching.recording import Event
from teachflow_kernels.arrays import Array

ACTIVATIONS = {
    "relu", "relu6", "leakyrelu", "prelu", "elu", "selu", "gelu", "silu", "swish", "sigmoid",
    "tanh", "softplus",
}  # fmt: skip


@dataclass
class LayerValues:
    parameter: Variable  # the first of the layer that is read: its matrix, or its filters
    weights: Array
    activations: Array = None  # what the layer gives, after its activation function
    gradients: Array = None


def layer_values(events: Sequence[Event], layers: Layers) -> dict[str, LayerValues]:
    """A layer that is called twice has the activations of its first call."""
    found: dict[str, LayerValues] = {}
    ends: dict[Tensor, str] = {}  # the latest result of each layer
    only_weights: set[Tensor] = set()  # such as a transposed matrix, which is no activation yet
    read_on = {x for event in events if event.phase == "forward" for x in event.step.inputs}
    latest = None
    for event in events:
        inputs = _floats(event, event.step.inputs)
        if event.phase != "forward":
            made = [y for node in event.step.nodes for y in node.outputs]
            for y, array in _floats(event, made):
                values = (
                    found.get(layers.get(y.gradient_of, "")) if y.gradient_of is not None else None
                )
                if values and values.parameter is y.gradient_of:
                    values.gradients = array
            continue
        owner = next(
            (ends[x] for x, _ in inputs if x in ends and _goes_on(event, x, only_weights)), ""
        )
        for x, array in inputs:
            if (parameter := x.variable) is not None and parameter.trainable:
                if parameter not in layers:
                    layers.meet(parameter, event.step.operator.layer, latest)
                name, latest = layers[parameter], parameter
                if name not in found or any(ends.get(other) == name for other, _ in inputs):
                    found.setdefault(name, LayerValues(parameter, array))
                    owner = name
        # An operator's other results are only for its gradient.
        for y, array in _floats(event, [y for y in event.step.outputs if y in read_on])[:1]:
            if all(x.role == "parameter" or x in only_weights for x, _ in inputs):
                only_weights.add(y)
            if owner:
                ends = {x: name for x, name in ends.items() if name != owner} | {y: owner}
                found[owner].activations = array
    return found


def _goes_on(event: Event, x: Tensor, only_weights: set[Tensor]) -> bool:
    return x in only_weights or event.op.lower().replace("_", "") in ACTIVATIONS


class Growth(NamedTuple):
    """The largest size in a tensor, in this step and in an ordinary one."""

    tensor: Tensor
    now: float
    before: float

    @property
    def factor(self) -> float:
        if not np.isfinite(self.before):
            return 1  # a mask of −inf, or trouble that is not new
        if not np.isfinite(self.now):
            return np.inf
        return self.now / self.before if self.before else 1


class Culprit(NamedTuple):
    place: int  # among the events
    event: Event
    result: Growth
    given: Growth | None  # an input that was out of the ordinary already


def find_culprit(events: Sequence[Event], ordinary: Sequence[Event], rise: float) -> Culprit | None:
    """The first op with a new NaN or infinity, or else the first whose result has leapt.

    The loss is `rise` times the ordinary step's. It may be the square of a square of the cause,
    so a result has leapt if it has grown by the fourth root of that, and at least doubled.
    If the loss is finite, an infinity on the way to it, such as a mask, is not to blame.
    """
    before = dict(zip(_keys(ordinary), ordinary))
    pairs = [
        (n, e, before[k]) for n, (k, e) in enumerate(zip(_keys(events), events)) if k in before
    ]
    results = [(n, e, old, _most_grown(e, old, "outputs")) for n, e, old in pairs]
    suspects = ("backward", "update") if np.isfinite(rise) else ("forward", "backward", "update")
    searches: list[tuple[float, tuple[str, ...]]] = [(np.inf, suspects)]
    searches += [(max(2, rise**0.25), ("forward",))] if 2 <= rise < np.inf else []
    for least, phases in searches[:: -1 if np.isfinite(rise) else 1]:
        for place, event, old, result in results:
            if result and result.factor >= least and event.phase in phases:
                if least < np.inf and not np.isfinite(result.now):
                    continue
                given = _most_grown(event, old, "inputs")
                # An op's own doing is most of the growth, unless an input has a fair part of it.
                is_cause = given and given.factor >= max(2, result.factor**0.5)
                return Culprit(place, event, result, given if is_cause else None)
    return None


def _keys(events: Sequence[Event]) -> Iterator[Hashable]:
    """What is the same about an op from one step to the next."""
    seen: Counter[Hashable] = Counter()
    for event in events:
        key = event.op, event.phase, event.filename, event.line
        seen[key] += 1
        yield key, seen[key]


def _most_grown(event: Event, old: Event, side: str) -> Growth | None:
    now, before = (_floats(e, getattr(e.step, side)) for e in (event, old))
    growths = [Growth(x, _size(a), _size(b)) for (x, a), (_, b) in zip(now, before)]
    return max(growths, key=lambda growth: growth.factor, default=None)


def _size(array: Array) -> float:
    return float(np.abs(array).max())


def _floats(event: Event, tensors: Sequence[Tensor]) -> list[tuple[Tensor, Array]]:
    arrays = [(x, event.arrays.get(x)) for x in tensors]
    return [
        (x, a) for x, a in arrays if isinstance(a, np.ndarray) and a.dtype.kind == "f" and a.size
    ]
