"""Offsets, which say where one sequence ends and the next begins. They stay on the host.

Sequences lie end to end in one (tokens, ...) tensor. An op on them also takes their `lengths`:
whole numbers such as [2, 3, 1], or the tensor of Offsets, (0, 2, 5, 6), that a dialect carries.
"""

from itertools import accumulate, pairwise
from typing import Any

from teachflow.core.autodiff import flat
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.shapes import INT64, Shaped, require
from teachflow_kernels.arrays import Array, Offsets, array_module, host_copy

OFFSETS = Spec(Offsets.shape, Offsets.dtype)


def checked_offsets(lengths: Any, x: Any, *states: Any) -> Tensor:
    """Offsets that fit the rows of `x`. Each of the `states` must have a row for each sequence."""
    plain = isinstance(lengths, list | tuple)  # it would take the dtype of `x`
    return _offsets(as_tensor(lengths) if plain else lengths, x, *states)


def offsets_from(lengths: Any) -> Tensor:
    """Offsets for rows that are yet to be made."""
    return _offsets(as_tensor(lengths))


def _offsets_shape(lengths: Shaped, *others: Shaped) -> Spec:
    if lengths.dtype != Offsets.dtype:
        require("iu", lengths)
        if len(lengths.shape) != 1:
            raise ShapeError(
                f"the lengths have shape {shape_text(lengths.shape)}.",
                "Give one number for each sequence, such as [2, 3, 1].",
            )
    if not all(other.shape for other in others):
        raise ShapeError("a single number has no rows to form sequences.")
    return OFFSETS


def _checked(lengths: Array, x: Array = None, *states: Array) -> Offsets:
    """No shape rule can do this: lengths change from run to run while shapes stay the same."""
    offsets = lengths if isinstance(lengths, Offsets) else _from_lengths(lengths)
    if not offsets:
        raise UsageError(
            "it needs sequences, but was fed a plain array, which does not say where each ends.",
            "Feed fluid.create_lod_tensor(array, [lengths], place), or use a DataFeeder.",
        )
    count, rows = len(offsets[-1]) - 1, offsets[-1][-1]
    if x is not None and rows != len(x):
        raise ShapeError(
            f"the lengths add up to {rows}, but there are {len(x)} rows.",
            "Lay the sequences end to end, with a row for each token and no padding.",
        )
    for state in states:
        if len(state) != count:
            raise ShapeError(
                f"there are {count} sequences, but an initial state has {len(state)} rows.",
                "Give it one row for each sequence.",
            )
    return offsets


def _from_lengths(lengths: Array) -> Offsets:
    sizes = host_copy(lengths).tolist()
    if min(sizes, default=0) < 0:
        raise UsageError(f"a sequence cannot have length {min(sizes)}.")
    return Offsets([(0, *accumulate(sizes))])


def _joined(*parts: Offsets) -> Offsets:
    if len({len(part) for part in parts}) > 1:  # not all were fed sequences
        return Offsets()
    levels = ([b - a for starts in level for a, b in pairwise(starts)] for level in zip(*parts))
    return Offsets((0, *accumulate(lengths)) for lengths in levels)


def _lengths(offsets: Offsets, x: Array) -> Array:
    """Each row of a plain batch counts as a sequence."""
    starts = offsets[-1] if offsets else range(len(x) + 1)
    return array_module(x).asarray([b - a for a, b in pairwise(starts)], dtype=INT64)


joined_offsets = Op("joined_offsets", _joined, lambda *parts: OFFSETS, flat)
sequence_lengths = Op("sequence_lengths", _lengths, lambda offsets, x: Spec((None,), INT64), flat)
_offsets = Op("offsets", _checked, _offsets_shape, flat, "{0}", shapes_from=1)
outer_offsets = Op(
    "outer_offsets", lambda offsets: Offsets(offsets[:-1]), _offsets_shape, flat, "{0}[:-1]"
)
