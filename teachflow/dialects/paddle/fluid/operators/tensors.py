"""Fluid's operators that convert tensors and move their elements about."""

from collections.abc import Sequence
from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype
from teachflow.dialects.paddle.fluid.operators.arithmetic import as_matrix
from teachflow.dialects.paddle.fluid.operators.creation import computed_sizes, known_sizes
from teachflow.dialects.paddle.fluid.operators.table import translates
from teachflow.ops import dynamic
from teachflow.ops.creation import shape_of
from teachflow.ops.shapes import checked_axis


@translates("assign", row_wise=True)
def _assign(X: Tensor) -> Tensor:
    return ops.copy(X)


@translates("cast", row_wise=True)
def _cast(X: Tensor, out_dtype: int, in_dtype: int | None = None) -> Tensor:
    return ops.cast(X, numpy_dtype(out_dtype))


@translates("shape")
def _shape(Input: Tensor) -> Tensor:
    return ops.cast(shape_of(Input), "int32")


# Real Paddle notes the old shape in XShape, for its gradient, and its files must name that slot.
@translates("reshape2", lists=["ShapeTensor"], row_wise=True)
def _reshape(
    X: Tensor,
    shape: Sequence[int] = (),
    Shape: Tensor | None = None,
    ShapeTensor: Sequence[Tensor] = (),
) -> dict[str, Any]:
    sizes = computed_sizes(Shape, ShapeTensor)
    if sizes is None:
        return {"Out": ops.reshape(X, [size or None for size in shape]), "XShape": None}
    own = ops.concat([shape_of(X), ops.fill([len(sizes)], 0, "int64")])[: len(sizes)]
    sizes = ops.where(sizes == 0, own, ops.cast(sizes, "int64"))
    return {"Out": dynamic.reshape(X, sizes, known=known_sizes(shape, sizes)), "XShape": None}


@translates("flatten2")
def _flatten(X: Tensor, axis: int = 1) -> dict[str, Any]:
    if not 0 <= axis <= X.ndim:
        raise UsageError(f"flatten needs an axis from 0 to {X.ndim}, not {axis}.")
    return {"Out": as_matrix(X, axis), "XShape": None}


@translates("transpose2")
def _transpose(X: Tensor, axis: Sequence[int]) -> dict[str, Any]:
    return {"Out": ops.transpose(X, axis), "XShape": None}


@translates("squeeze2", row_wise=True)
def _squeeze(X: Tensor, axes: Sequence[int] = ()) -> dict[str, Any]:
    """With no axes, all of size 1 go. One that is larger stays."""
    named = [checked_axis(axis, X.ndim) for axis in axes if X.shape[axis] in (1, None)]
    ones = named if axes else [axis for axis, size in enumerate(X.shape) if size == 1]
    return {"Out": ops.squeeze(X, tuple(ones)), "XShape": None}


@translates("unsqueeze2", row_wise=True)
def _unsqueeze(X: Tensor, axes: Sequence[int]) -> dict[str, Any]:
    for axis in axes:
        X = ops.expand_dims(X, axis)
    return {"Out": X, "XShape": None}


@translates("concat", lists=["X"], row_wise=True)
def _concat(X: list[Tensor], axis: int = 0) -> dict[str, Any]:
    out = ops.concat(X, axis)
    return {"Out": out} if axis % out.ndim else {"Out": out, "lod": None}


@translates("stack", lists=["X"])
def _stack(X: list[Tensor], axis: int = 0) -> dict[str, Any]:
    return {"Y": ops.concat([ops.expand_dims(x, axis) for x in X], axis)}


@translates("split", row_wise=True)
def _split(X: Tensor, axis: int = 0, num: int = 0, sections: Sequence[int] = ()) -> dict[str, Any]:
    """One section may be -1, for whatever the others leave."""
    whole = X.shape[checked_axis(axis, X.ndim)]
    if -1 in sections and whole is None:
        raise UsageError("split can work out a section of -1 only along an axis of known size.")
    sizes = [(whole or 0) - sum(sections) - 1 if size == -1 else size for size in sections]
    return {"Out": ops.split(X, num or sizes, axis)}


@translates("strided_slice")
def _strided_slice(
    Input: Tensor,
    axes: Sequence[int],
    starts: Sequence[int],
    ends: Sequence[int],
    strides: Sequence[int],
    decrease_axis: Sequence[int] = (),
    infer_flags: Sequence[int] = (),
) -> Tensor:
    key: list[Any] = [slice(None)] * Input.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        picked = start if axis in decrease_axis else slice(start, end, stride)
        key[checked_axis(axis, Input.ndim)] = picked
    return Input[tuple(key)]


@translates("slice", lists=["StartsTensorList", "EndsTensorList"])
def _slice(
    Input: Tensor,
    axes: Sequence[int],
    starts: Sequence[int],
    ends: Sequence[int],
    decrease_axis: Sequence[int] = (),
    infer_flags: Sequence[int] = (),
    StartsTensor: Tensor | None = None,
    EndsTensor: Tensor | None = None,
    StartsTensorList: Sequence[Tensor] = (),
    EndsTensorList: Sequence[Tensor] = (),
) -> Tensor:
    computed = (
        computed_sizes(StartsTensor, StartsTensorList),
        computed_sizes(EndsTensor, EndsTensorList),
    )
    if all(bounds is None for bounds in computed):
        return _strided_slice(Input, axes, starts, ends, [1] * len(axes), decrease_axis)
    first, last = (
        ops.cast(list(plain) if bounds is None else bounds, "int64")
        for plain, bounds in zip((starts, ends), computed)
    )
    for i, axis in enumerate(axes):
        pair = ops.concat([first[i : i + 1], last[i : i + 1]])
        Input = dynamic.section(Input, pair, axis=checked_axis(axis, Input.ndim))
    return ops.squeeze(Input, tuple(decrease_axis)) if decrease_axis else Input


@translates("reverse")
def _reverse(X: Tensor, axis: Sequence[int]) -> Tensor:
    """What `x[::-1]` is in a model that real Paddle saved."""
    flipped = [checked_axis(a, X.ndim) for a in axis]
    return X[tuple(slice(None, None, -1 if a in flipped else 1) for a in range(X.ndim))]


@translates("gather")
def _gather(X: Tensor, Index: Tensor) -> Tensor:
    return ops.take(X, Index if Index.ndim == 1 else ops.squeeze(Index, 1))
