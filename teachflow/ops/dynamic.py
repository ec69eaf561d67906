"""Ops whose sizes may be computed, and so are inputs and not settings.

Each takes an integer tensor where its plain twin takes a tuple, and runs the twin's kernel.
`known` is as much of the resulting shape as can be told while building.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.autodiff import GradientRule, each, flat
from teachflow.core.errors import Shape, ShapeError, UsageError, shape_text
from teachflow.core.literals import as_tensor, is_tensor, literal
from teachflow.core.op import Op
from teachflow.core.place import current_place
from teachflow.core.tensor import OPS, Spec, Tensor, to_array, to_dtype
from teachflow.ops import creation, rearranging
from teachflow.ops.composing import composite
from teachflow.ops.functions import as_dtype
from teachflow.ops.reductions import broadcast_like
from teachflow.ops.shapes import BOOL, INT64, Shaped, checked_axis, require, stretches
from teachflow_kernels.arrays import Array, ArrayModule, move
from teachflow_kernels.creation import range_length

Size = int | Tensor  # a tensor of one int64, if only a run can tell it


def size_along(x: Tensor, axis: int) -> Any:
    """A Size. Arithmetic works on both kinds."""
    size = x.shape[checked_axis(axis, x.ndim)]
    return creation.shape_of(x)[axis] if size is None else size


def sizes_of(x: Tensor) -> list[Any]:
    return [size_along(x, axis) for axis in range(x.ndim)]


@composite
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Tensor:
    """From `start` up to, but without, `stop`. Given one number, from 0 up to that.

    The bounds may be tensors. Python's integers give int64, and its floats float32.

    out[i] = start + i · step. It has no gradient.
    """
    given = (0, start, step) if stop is None else (start, stop, step)
    if any(bound is None for bound in given):
        raise UsageError(
            "arange needs numbers, but got None.",
            "For a size that only a run knows, write ops.shape_of(x)[0] and not x.shape[0].",
        )
    if not is_tensor(step) and step == 0:
        raise UsageError("arange cannot take steps of 0.")
    tensors = [as_tensor(bound) for bound in given if is_tensor(bound)]
    has_floats = any(isinstance(bound, float | np.floating) for bound in given)
    dtypes = [x.dtype for x in tensors] + [np.dtype("float32")] * has_floats
    own = next((kind for kind in dtypes if kind.kind == "f"), dtypes[0] if dtypes else INT64)
    wide = np.dtype("float64") if own.kind == "f" else own
    bounds = [as_dtype(as_tensor(b), wide) if is_tensor(b) else literal(b, wide) for b in given]
    is_known = not tensors and not any(b.shape for b in bounds)
    length = range_length(*given) if is_known else None
    dtype = own if dtype is None else to_dtype(dtype)
    if length:
        to_array([given[0], given[0] + (length - 1) * step], dtype)  # which refuses what won't fit
    return as_dtype(creation.arange(*bounds, length=length), dtype)


def broadcast_to(x: Tensor, sizes: Sequence[Size]) -> Tensor:
    """`x`, stretched to these sizes."""
    like = blank(sizes)
    if not stretches(x.shape, like.shape):
        raise ShapeError(
            f"Shape {shape_text(x.shape)} does not broadcast to {shape_text(like.shape)}.",
            "Counted from the right, each of its sizes must be the new one, or 1.",
        )
    return broadcast_like(x, like)


def reshaped(x: Tensor, sizes: Sequence[Any]) -> Tensor:
    """`ops.reshape` to Sizes, of which one may be -1."""
    if not any(isinstance(size, Tensor) for size in sizes):
        return rearranging.reshape(x, list(sizes))
    known = tuple(None if isinstance(size, Tensor) or size == -1 else size for size in sizes)
    return reshape(x, list(sizes), known=known)


def blank(sizes: Sequence[Size]) -> Tensor:
    """A tensor that has only a shape to lend. If that is known, it takes no memory."""
    known = tuple(None if isinstance(size, Tensor) else size for size in sizes)
    if any(size and size < 0 for size in known):
        raise ShapeError(f"The shape {shape_text(known)} has a negative size.")
    if None in known:
        return fill(list(sizes), known=known, value=False, dtype=BOOL)
    xp = current_place().xp
    return Tensor.holding(xp.broadcast_to(xp.zeros((), bool), known))


def _with_computed_shape(twin: Op, gradient: GradientRule) -> Op:
    def kernel(*arrays: Array, known: Shape, xp: ArrayModule, **attrs: Any) -> Array:
        shape = tuple(move(arrays[-1], np).tolist())
        return twin.run_checked(arrays[:-1], {**attrs, "shape": shape}, xp)[0]

    return Op(f"dynamic_{twin.name}", kernel, _as_known, gradient, needs_xp=True)


def _as_known(*inputs: Shaped, known: Shape, **attrs: Any) -> Spec:
    require("iu", inputs[-1])
    return Spec(known, attrs.get("dtype", inputs[0].dtype))


fill = _with_computed_shape(OPS["fill"], flat)
uniform = _with_computed_shape(OPS["uniform"], flat)
normal = _with_computed_shape(OPS["normal"], flat)
reshape = _with_computed_shape(
    OPS["reshape"], each(lambda g, out, x, sizes, known: OPS["reshape_like"](g, x))
)
