"""Measures each layer, by watching every op of a training step now and then.

Losses cut a run into stretches, each from one backward pass to the start of the next:

    forward 7 | backward 7, update 7, forward 8 | backward 8 ...

So step 7 needs two stretches. The first has its weights and its ReLUs. The second has its
gradients and, when the next forward pass reads them, the weights that it left.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.core.watch import Observer
from teachflow.watching.layers import Layers
from teachflow_kernels.arrays import Array, move

Measures = dict[str, list[tuple[int, float]]]  # by name: (step, value), in order
ByParameter = dict[Variable, Array]


@dataclass
class _Stretch:
    weights: dict[Variable, Array] = field(default_factory=dict)  # as the forward pass read them
    backward: dict[Tensor, Array] = field(default_factory=dict)  # what may be their gradients
    fired: dict[tuple[str, int], Array] = field(default_factory=dict)  # by layer and width


class Health(Observer):
    """Measures the steps that it is asked to. During the others it hears of no op."""

    hears_ops = False

    def __init__(self, gradients: bool, updates: bool, dead_units: bool) -> None:
        self.gradients: Measures = {}
        self.updates: Measures = {}
        self.dead_units: Measures = {}
        self.steps_measured = 0
        self.on_measured: Callable[[int, ByParameter, ByParameter], None] | None = None
        self._wants_gradients, self._wants_updates = gradients, updates
        self._wants_dead_units = dead_units
        self._layers = Layers()
        self._shapes: set[Any] = set()
        self._starving: dict[Variable, Array] = {}  # no gradient so far, and still this value
        self._misses: Counter[Variable] = Counter()
        self._latest: Variable | None = None
        self._channels_first = False
        self._stretch = _Stretch()
        self._pending: tuple[int, _Stretch] | None = None  # a step that awaits its second stretch
        self._due = False

    def turn(self, step: int, next_is_due: bool) -> None:
        """The backward pass of `step` begins: one stretch ends, and another starts."""
        if self._pending or self._due:
            self._measure_pending()
            self._pending = (step, self._stretch) if self._due else None
            self._stretch = _Stretch()
        self._due = next_is_due
        self.hears_ops = bool(self._pending or self._due)

    def finish(self, completed: bool) -> None:
        self.hears_ops = False
        if completed:  # half a backward pass would leave half of the parameters without a gradient
            self._measure_pending()
        self._pending, self._due, self._stretch = None, False, _Stretch()

    def starved(self, steps: int) -> list[str]:
        """The parameters that have had no gradient in `steps` measured steps or more."""
        return [v.label for v in self._starving if self._misses[v] >= steps]

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        phase = node.operator.phase
        if phase == "update" or (phase == "backward" and not self._pending):
            return  # the gradients of a first stretch belong to the step before
        for tensor, array in zip(node.inputs, inputs):
            if tensor.variable is not None and tensor.variable.trainable:
                if tensor.variable not in self._layers:
                    self._layers.meet(tensor.variable, node.operator.layer, self._latest)
                    self._starving[tensor.variable] = array
                    self._shapes.add(array.shape)
                if phase == "forward":
                    self._stretch.weights[tensor.variable], self._latest = array, tensor.variable
        if phase == "backward":
            # Run at once, an op's result learns only afterwards whose gradient it is.
            for tensor, array in zip(node.outputs, outputs):
                if array.shape in self._shapes:
                    self._stretch.backward[tensor] = array
        elif node.op.name in ("conv2d", "conv2d_transpose", "transpose"):
            self._channels_first = node.op.name != "transpose"
        elif node.op.name == "relu" and self._due and self._wants_dead_units:
            self._note_relu(outputs[0])

    def _note_relu(self, output: Array) -> None:
        if output.ndim and output.size:
            units = 1 if output.ndim == 4 and self._channels_first else output.ndim - 1
            fired = (output != 0).any(axis=tuple(i for i in range(output.ndim) if i != units))
            key = "relu" if self._latest is None else self._layers[self._latest], len(fired)
            self._stretch.fired[key] = fired | self._stretch.fired.get(key, False)

    def _measure_pending(self) -> None:
        if self._pending is None:
            return
        (step, first), second = self._pending, self._stretch
        gradients = {
            t.gradient_of: g for t, g in second.backward.items() if t.gradient_of is not None
        }
        self.steps_measured += 1
        self._find_the_fed(gradients, second.weights)
        with np.errstate(all="ignore"):
            if self._wants_gradients:
                _append(self.gradients, step, self._norms(gradients.items()))
            if self._wants_updates:
                both = [(v, old) for v, old in first.weights.items() if v in second.weights]
                both = [(v, old) for v, old in both if old.shape == second.weights[v].shape]
                moves = self._norms((v, second.weights[v] - old) for v, old in both)
                sizes = self._norms(both)
                _append(self.updates, step, {k: moves[k] / sizes[k] for k in moves if sizes[k]})
        units: dict[str, list[Array]] = defaultdict(list)
        for (layer, _), fired in first.fired.items():
            units[layer].append(move(fired, np))
        shares = {layer: 1 - float(np.concatenate(parts).mean()) for layer, parts in units.items()}
        _append(self.dead_units, step, shares)
        if self.on_measured:
            self.on_measured(step, first.weights, gradients)

    def _find_the_fed(self, gradients: dict[Variable, Array], now: dict[Variable, Array]) -> None:
        for parameter, start in list(self._starving.items()):
            if parameter in gradients:
                is_fed = gradients[parameter].any()
            else:  # it may have learnt in a step that was not measured, as in a GAN
                value: Array = now.get(parameter, start)
                is_fed = value.shape != start.shape or (move(value, np) != move(start, np)).any()
            if is_fed:
                del self._starving[parameter]
            else:
                self._misses[parameter] += 1

    def _norms(self, arrays: Iterable[tuple[Variable, Array]]) -> dict[str, float]:
        """For each layer, in the order of the forward pass, the length of all its numbers."""
        squares: dict[str, float] = defaultdict(float)
        for parameter, array in arrays:
            if parameter in self._layers:
                flat = array.astype("float64").ravel()  # a vanishing float32 has no square
                squares[self._layers[parameter]] += float(flat @ flat)
        return {k: math.sqrt(squares[k]) for k in self._layers.values() if k in squares}


def _append(measures: Measures, step: int, values: dict[str, float]) -> None:
    for layer, value in values.items():
        measures.setdefault(layer, []).append((step, value))
