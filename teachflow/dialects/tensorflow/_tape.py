"""What is a GradientTape? A core Tape to record on, and the core's `backward` to walk it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from functools import reduce
from typing import Any, Self

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.autodiff import backward, seed_gradient
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.grouping import operator, within
from teachflow.core.program import Node
from teachflow.core.tape import Tape, tapes
from teachflow.dialects.tensorflow import _operators, nest
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._tensor import Tensor, TensorLike, unwrap, wrap
from teachflow.dialects.tensorflow._variable import Cell, Variable
from teachflow.dialects.tensorflow.errors import StateError, invalid
from teachflow.graphs.nests import refill
from teachflow.training.tape_plans import by_plan

Found = dict[core.Tensor, core.Tensor]


class UnconnectedGradients(Enum):
    """What to give for a source that the target does not depend on."""

    NONE = "none"
    ZERO = "zero"


_NONE = UnconnectedGradients.NONE


class IndexedSlices(TensorLike):
    """The gradient of a table that was only gathered from: `values` for the rows at `indices`."""

    def __init__(self, dense: core.Tensor, values: core.Tensor, indices: core.Tensor) -> None:
        self._core, self.values, self.indices = dense, wrap(values), wrap(indices)
        self.dense_shape = wrap(unwrap(dense.shape, "int32"))

    def __repr__(self) -> str:
        parts = f"indices={self.indices!s}, values={self.values!s}"
        return f"IndexedSlices({parts}, dense_shape={self.dense_shape!s})"


class GradientTape:
    """Records what is computed inside `with`, from trainable variables and watched tensors."""

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent, self._watches_variables = persistent, watch_accessed_variables
        self._tape: Tape | None = None  # None before it is opened, and once it is used up
        self._watched: list[Any] = []

    def __enter__(self) -> Self:
        if self._tape in tapes.get():
            raise UsageError("This tape is already recording.", "To nest, make a second tape.")
        self._tape = self._tape or Tape(self._watches_variables)
        tapes.push(self._tape)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._tape in tapes.get():
            tapes.remove(self._tape)

    def watch(self, tensor: Any) -> None:
        """Record what is computed from this tensor too, or from each in a list or dict."""
        tape = self._tape = self._tape or Tape(self._watches_variables)
        for source in _checked(tensor, "watch"):
            if isinstance(source, Variable):
                tape.readings.setdefault(source._cell, [])
            else:
                tape.watched.add(source._core)

    def watched_variables(self) -> tuple[Variable, ...]:
        cells = self._tape.readings if self._tape else self._watched
        return tuple(cell.owner for cell in cells if isinstance(cell, Cell))

    @contextmanager
    def stop_recording(self) -> Iterator[None]:
        """Leave what is computed inside off this tape."""
        if self._tape not in tapes.get():
            raise StateError("This tape is not recording, so it cannot stop.")
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def reset(self) -> None:
        """Forget all that was recorded and watched, and go on recording."""
        self.__exit__()
        self._tape = None
        self.__enter__()

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
    ) -> Any:
        """How the sum of the target moves with each source, in the structure of the sources."""
        targets, wanted = _checked(target, "differentiate"), _checked(sources, "differentiate by")
        zeros = _wants_zeros(unconnected_gradients)
        weights = _weights(targets, output_gradients)
        tape = self._take()
        ends = [_read(tape, y) for y in targets]
        found = (
            by_plan(tape.nodes, ends, _starts(tape, wanted)) if output_gradients is None else None
        )
        if found is None:
            pairs = [(y, weight) for y, weight in zip(ends, weights) if y.dtype.kind == "f"]
            found = _walk(
                tape, [seed_gradient(y) if w is None else (y, w) for y, w in pairs], wanted
            )
        if any(node.op.name == "take" for node in tape.nodes):
            results = [_as_slices(tape, source, found, zeros) for source in wanted]
        else:
            totals = [_total(tape, source, found, zeros) for source in wanted]
            results = [None if total is None else wrap(total) for total in totals]
        return refill(sources, results, exact=True)

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """The gradient of each element of the target: one backward pass for each."""
        [whole], wanted = _checked([target], "differentiate"), _checked(sources, "differentiate by")
        zeros = _wants_zeros(unconnected_gradients)
        if not whole.shape.num_elements():
            raise UsageError(f"jacobian needs a target of known size, not of shape {whole.shape}.")
        tape = self._take()
        y, shape = _read(tape, whole), tuple(size or 0 for size in whole.shape)
        rows: list[list[core.Tensor | None]] = []  # (element of the target, source)
        for element in range(math.prod(shape)):
            seed = unwrap((np.arange(math.prod(shape)) == element).reshape(shape), y.dtype)
            found = _walk(tape, [(y, seed)] if y.dtype.kind == "f" else [], wanted)
            rows.append([_total(tape, source, found, zeros) for source in wanted])
        with within(phase="backward"), operator("jacobian"):
            results = [_assembled(list(column), shape) for column in zip(*rows)]
        return nest.pack_sequence_as(sources, results)

    def _take(self) -> Tape:
        tape = self._tape
        if tape is None:
            raise StateError(
                "This tape has nothing on it: it was never opened, or has given its one answer.",
                "To ask more than once, make it with tf.GradientTape(persistent=True).",
            )
        if not self._persistent:
            self.__exit__()
            self._tape, self._watched = None, list(tape.readings)
        return tape

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "GradientTape", name)


def _checked(structure: Any, verb: str) -> list[TensorLike]:
    leaves = nest.flatten(structure)
    for leaf in leaves:
        if not isinstance(leaf, TensorLike):
            raise (UsageError if verb == "watch" else WrongTypeError)(
                f"A tape cannot {verb} {leaf!r:.40}, which is no tensor.".replace("\n", ""),
                "Compute with tensors and variables: a tape cannot see into NumPy or Python.",
            )
    return leaves


def _wants_zeros(choice: Any) -> bool:
    if choice is _NONE:
        return False
    if choice not in (UnconnectedGradients.NONE, UnconnectedGradients.ZERO, "none", "zero"):
        raise UsageError(f"unconnected_gradients is 'none' or 'zero', not {choice!r:.40}.")
    return choice in (UnconnectedGradients.ZERO, "zero")


def _weights(targets: list[TensorLike], given: Any) -> list[core.Tensor | None]:
    if given is None:
        return [None] * len(targets)
    values = nest.flatten(given)
    weights = [None if w is None else unwrap(w, y.dtype) for w, y in zip(values, targets)]
    fits = [w is None or y.shape.is_compatible_with(w.shape) for w, y in zip(weights, targets)]
    if len(values) != len(targets) or not all(fits):
        raise invalid("output_gradients needs one tensor for each target, of that target's shape.")
    return weights


def _read(tape: Tape, target: TensorLike) -> core.Tensor:
    value = target._core
    if isinstance(target, Variable):
        tape.notice(value, target._cell)
    return value


def _values_of(tape: Tape, source: TensorLike) -> list[core.Tensor]:
    if isinstance(source, Variable):
        return tape.readings.get(source._cell, [])
    return [source._core] if source._core in tape.watched else []


def _walk(
    tape: Tape, seeds: list[tuple[core.Tensor, core.Tensor]], sources: list[TensorLike]
) -> Found:
    return backward(tape.nodes.copy(), seeds, _starts(tape, sources))  # an open tape grows


def _starts(tape: Tape, sources: list[TensorLike]) -> list[core.Tensor]:
    return [x for source in sources for x in _values_of(tape, source) if x.dtype.kind == "f"]


def _total(tape: Tape, source: TensorLike, found: Found, zeros: bool) -> core.Tensor | None:
    """A variable that was assigned to gets the sum of the gradients of the values that it had."""
    shares = [found[value] for value in _values_of(tape, source) if value in found]
    if len(shares) == 1 or not (shares or zeros):
        return shares[0] if shares else None
    with within(phase="backward"), operator("sum" if shares else "zeros_like"):
        return reduce(ops.add, shares) if shares else ops.zeros_like(source._core)


def _as_slices(tape: Tape, source: TensorLike, found: Found, zeros: bool) -> TensorLike | None:
    total = _total(tape, source, found, zeros)
    if total is None:
        return None
    lookups = _only_lookups(tape, source, found) if total.array is not None else []
    if not lookups:
        return wrap(total)
    with within(phase="backward"), operator("indexed_slices"):
        rows = [ops.reshape(found[node.outputs[0]], (-1, *total.shape[1:])) for node in lookups]
        indices = [ops.reshape(node.inputs[1], [-1]) for node in lookups]
        indices = [ops.cast(part, indices[0].dtype) for part in indices]
        return IndexedSlices(total, ops.concat(rows), ops.concat(indices))


def _only_lookups(tape: Tape, source: TensorLike, found: Found) -> list[Node]:
    """The nodes that gathered rows from the source, if no other gave it a gradient."""
    values, lookups = set(_values_of(tape, source)), []
    for node in reversed(tape.nodes):
        if not values.isdisjoint(node.inputs) and any(y in found for y in node.outputs):
            if node.op.name != "take":
                return []
            lookups.append(node)
    return lookups


def _assembled(rows: list[core.Tensor | None], shape: tuple[int, ...]) -> Tensor | None:
    present = [row for row in rows if row is not None]
    if not present:
        return None
    sizes = [-1 if size is None else size for size in present[0].shape]
    return wrap(ops.reshape(_operators.stack(present, 0), (*shape, *sizes)))
