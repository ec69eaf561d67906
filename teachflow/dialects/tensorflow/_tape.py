"""GradientTape: a core Tape to record on, and the core's backward pass to walk it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any, Self

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.grouping import operator, within
from teachflow.core.tape import Tape, tapes
from teachflow.dialects.tensorflow import nest
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._no_gradient import latest, note_none
from teachflow.dialects.tensorflow._tensor import Tensor, TensorLike, unwrap, wrap
from teachflow.dialects.tensorflow._variable import Cell, Variable
from teachflow.dialects.tensorflow.errors import StateError, invalid
from teachflow.graphs.nests import refill
from teachflow.training.backpropagation import Found, Seeds, Source, from_tape, or_zeros


class UnconnectedGradients(Enum):
    """What to give for a source that the target does not depend on."""

    NONE = "none"
    ZERO = "zero"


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
        targets, wanted = _checked(target, "differentiate"), _sources(sources)
        zeros = _wants_zeros(unconnected_gradients)
        seeds, tape = _seeds(targets, output_gradients), self._take()
        has_lookups = any(node.op.name == "take" for node in tape.nodes)
        found = from_tape(tape, seeds, wanted, keep_all=has_lookups)
        results = []
        for source in wanted:
            slices = _as_slices(tape, source, found) if has_lookups else None
            total = or_zeros(found, source) if zeros else found.get(source)
            results.append(wrap(total) if slices is None and total is not None else slices)
        latest.clear()
        if any(result is None for result in results):
            asked = zip(nest.flatten(sources), wanted, results)
            missing = [(given, source) for given, source, result in asked if result is None]
            note_none(tape, [y for y, _ in seeds], missing)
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
        [whole], wanted = _checked([target], "differentiate"), _sources(sources)
        zeros = _wants_zeros(unconnected_gradients)
        if not whole.shape.num_elements():
            raise UsageError(f"jacobian needs a target of known size, not of shape {whole.shape}.")
        tape = self._take()
        y, shape = whole._core, tuple(size or 0 for size in whole.shape)
        rows: list[list[core.Tensor | None]] = []  # (element of the target, source)
        for element in range(math.prod(shape)):
            seed = unwrap((np.arange(math.prod(shape)) == element).reshape(shape), y.dtype)
            found = from_tape(tape, [(y, seed)], wanted)
            rows.append([or_zeros(found, x) if zeros else found.get(x) for x in wanted])
        with within(phase="backward"), operator("jacobian"):
            results = [_assembled(list(column), shape) for column in zip(*rows)]
        return nest.pack_sequence_as(sources, results)

    def _take(self) -> Tape:
        tape = self._tape
        if tape is None:
            raise StateError(
                "This tape is empty: it was never opened, or has been used once already.",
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
                "Compute with tensors and variables: a tape cannot record NumPy or Python.",
            )
    return leaves


def _sources(structure: Any) -> list[Source]:
    leaves = _checked(structure, "differentiate by")
    return [leaf._cell if isinstance(leaf, Variable) else leaf._core for leaf in leaves]


def _wants_zeros(choice: Any) -> bool:
    word = choice.value if isinstance(choice, UnconnectedGradients) else choice
    return word != "none" and bool(one_of("unconnected_gradients", word, ["none", "zero"]))


def _seeds(targets: list[TensorLike], given: Any) -> Seeds:
    if given is None:
        return [(y._core, None) for y in targets]
    values = nest.flatten(given)
    weights = [None if w is None else unwrap(w, y.dtype) for w, y in zip(values, targets)]
    fits = [w is None or y.shape.is_compatible_with(w.shape) for w, y in zip(weights, targets)]
    if len(values) != len(targets) or not all(fits):
        raise invalid("output_gradients needs one tensor for each target, of that target's shape.")
    return [(y._core, weight) for y, weight in zip(targets, weights)]


def _as_slices(tape: Tape, source: Source, found: Found) -> IndexedSlices | None:
    """The source's gradient, if all of it came from nodes that gathered rows."""
    values, total = set(tape.values_of(source)), found.get(source)
    readers = [node for node in reversed(tape.nodes) if not values.isdisjoint(node.inputs)]
    lookups = [node for node in readers if any(y in found for y in node.outputs)]
    if total is None or total.array is None or {node.op.name for node in lookups} != {"take"}:
        return None
    with within(phase="backward"), operator("indexed_slices"):
        rows = [ops.reshape(found[node.outputs[0]], (-1, *total.shape[1:])) for node in lookups]
        indices = [ops.reshape(node.inputs[1], [-1]) for node in lookups]
        indices = [ops.cast(part, indices[0].dtype) for part in indices]
        return IndexedSlices(total, ops.concat(rows), ops.concat(indices))


def _assembled(rows: list[core.Tensor | None], shape: tuple[int, ...]) -> Tensor | None:
    present = [row for row in rows if row is not None]
    if not present:
        return None
    sizes = [-1 if size is None else size for size in present[0].shape]
    return wrap(ops.reshape(ops.stack(present, 0), (*shape, *sizes)))
