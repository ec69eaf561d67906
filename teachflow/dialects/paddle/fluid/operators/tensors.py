"""Fluid's operators that convert tensors and move their elements about."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype
from teachflow.dialects.paddle.fluid.operators.arithmetic import as_matrix, size_of
from teachflow.dialects.paddle.fluid.operators.creation import computed_sizes, known_sizes
from teachflow.dialects.paddle.fluid.operators.table import Lod, translates
from teachflow.ops import dynamic
from teachflow.ops.composites import flip, tile
from teachflow.ops.creation import shape_of
from teachflow.ops.indexing import along
from teachflow.ops.offsets import joined_offsets
from teachflow.ops.selecting import positions, take_nd
from teachflow.ops.shapes import checked_axis

FAR_END = 2**31 - 1  # where a slice without an end stops


def _result(out: Any, keeps_rows: bool, slot: str = "Out") -> dict[str, Any]:
    """Only a result that has a row for each row of the input holds the same sequences."""
    return {slot: out} if keeps_rows else {slot: out, "lod": None}


def _reshaped(x: Tensor, out: Tensor) -> dict[str, Any]:
    """Real Paddle notes the old shape in XShape, for its gradient, and its files must name it."""
    before, after = size_of(x.shape[1:]), size_of(out.shape[1:])
    keeps_rows = x.shape[:1] == out.shape[:1] if -1 in (before, after) else before == after
    return {**_result(out, keeps_rows), "XShape": None}


@translates("rnn_memory_helper", row_wise=True)
@translates("assign", row_wise=True)
def _assign(X: Tensor) -> Tensor:
    return ops.copy(X)


@translates("cast", row_wise=True)
def _cast(X: Tensor, out_dtype: int, in_dtype: int | None = None) -> Tensor:
    return ops.cast(X, numpy_dtype(out_dtype))


@translates("shape")
def _shape(Input: Tensor) -> Tensor:
    return ops.cast(shape_of(Input), "int32")


@translates("reshape2", lists=["ShapeTensor"], row_wise=True)
def _reshape(
    X: Tensor,
    shape: Sequence[int] = (),
    Shape: Tensor | None = None,
    ShapeTensor: Sequence[Tensor] = (),
) -> dict[str, Any]:
    sizes = computed_sizes(Shape, ShapeTensor)
    if sizes is None:
        return _reshaped(X, ops.reshape(X, [size or None for size in shape]))
    own = ops.concat([shape_of(X), ops.fill([len(sizes)], 0, "int64")])[: len(sizes)]
    sizes = ops.where(sizes == 0, own, ops.cast(sizes, "int64"))
    return _reshaped(X, dynamic.reshape(X, sizes, known=known_sizes(shape, sizes)))


@translates("flatten2", row_wise=True)
def _flatten(X: Tensor, axis: int = 1) -> dict[str, Any]:
    if not 0 <= axis <= X.ndim:
        raise UsageError(f"flatten needs an axis from 0 to {X.ndim}, not {axis}.")
    return _reshaped(X, as_matrix(X, axis))


@translates("transpose2")
def _transpose(X: Tensor, axis: Sequence[int]) -> dict[str, Any]:
    return {"Out": ops.transpose(X, axis), "XShape": None}


@translates("squeeze2", row_wise=True)
def _squeeze(X: Tensor, axes: Sequence[int] = ()) -> dict[str, Any]:
    """With no axes, all of size 1 go. One that is larger stays."""
    named = [checked_axis(axis, X.ndim) for axis in axes if X.shape[axis] in (1, None)]
    ones = named if axes else [axis for axis, size in enumerate(X.shape) if size == 1]
    return _reshaped(X, ops.squeeze(X, tuple(ones)))


@translates("unsqueeze2", row_wise=True)
def _unsqueeze(X: Tensor, axes: Sequence[int]) -> dict[str, Any]:
    return _reshaped(X, reduce(ops.expand_dims, axes, X))


@translates("concat", lists=["X"], row_wise=True, reads_lod=True)
def _concat(X: list[Tensor], lod: list[Lod | None], axis: int = 0) -> dict[str, Any]:
    out = ops.concat(X, axis)
    if axis % out.ndim or not lod[0] or any(not x or x.level != lod[0].level for x in lod):
        return _result(out, axis % out.ndim != 0)
    return {"Out": out, "lod": Lod(joined_offsets(*(x.offsets for x in lod if x)), lod[0].level)}


@translates("stack", lists=["X"], row_wise=True)
def _stack(X: list[Tensor], axis: int = 0) -> dict[str, Any]:
    out = ops.stack(X, axis)
    return _result(out, axis % out.ndim != 0, "Y")


@translates("split", row_wise=True)
def _split(X: Tensor, axis: int = 0, num: int = 0, sections: Sequence[int] = ()) -> dict[str, Any]:
    """One section may be -1, for whatever the others leave."""
    whole = X.shape[checked_axis(axis, X.ndim)]
    if -1 in sections and whole is None:
        raise UsageError("split can compute a section of -1 only along an axis of known size.")
    sizes = [(whole or 0) - sum(sections) - 1 if size == -1 else size for size in sections]
    return _result(ops.split(X, num or sizes, axis), axis % X.ndim != 0)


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


@translates("slice", lists=["StartsTensorList", "EndsTensorList"], row_wise=True)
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
) -> dict[str, Any]:
    rows = [i for i, axis in enumerate(axes) if checked_axis(axis, Input.ndim) == 0]
    computed = (
        computed_sizes(StartsTensor, StartsTensorList),
        computed_sizes(EndsTensor, EndsTensorList),
    )
    if all(bounds is None for bounds in computed):
        out = _strided_slice(Input, axes, starts, ends, [1] * len(axes), decrease_axis)
        return _result(out, all(starts[i] == 0 and ends[i] >= FAR_END for i in rows))
    first, last = (
        ops.cast(list(plain) if bounds is None else bounds, "int64")
        for plain, bounds in zip((starts, ends), computed)
    )
    for i, axis in enumerate(axes):
        Input = along(Input, axis, slice(first[i], last[i]))
    return _result(ops.squeeze(Input, tuple(decrease_axis)) if decrease_axis else Input, not rows)


@translates("reverse")
def _reverse(X: Tensor, axis: Sequence[int]) -> Tensor:
    """What `x[::-1]` is in a model that real Paddle saved."""
    return flip(X, tuple(axis))


@translates("gather")
def _gather(X: Tensor, Index: Tensor) -> Tensor:
    return ops.take(X, Index if Index.ndim == 1 else ops.squeeze(Index, 1))


@translates("gather_nd")
def _gather_nd(X: Tensor, Index: Tensor) -> Tensor:
    return take_nd(X, Index)


@translates("where_index")
def _where_index(Condition: Tensor) -> Tensor:
    return positions(ops.cast(Condition, "bool"))


@translates("unstack")
def _unstack(X: Tensor, num: int, axis: int = 0) -> dict[str, Any]:
    return {"Y": [ops.squeeze(part, axis) for part in ops.split(X, num, axis)]}


@translates("expand", lists=["Expand_times_tensor"], row_wise=True)
def _expand(
    X: Tensor, expand_times: Sequence[int] = (), ExpandTimes: Tensor | None = None,
    Expand_times_tensor: Sequence[Tensor] = (),
) -> dict[str, Any]:  # fmt: skip
    times: list[Any] = list(expand_times)
    if (computed := computed_sizes(ExpandTimes, Expand_times_tensor)) is not None:
        given = enumerate(times or [-1] * X.ndim)
        times = [count if count > 0 else ops.cast(computed, "int64")[i] for i, count in given]
    if len(times) != X.ndim:
        raise ShapeError(f"expand needs a count for each of {X.ndim} axes, not {len(times)}.")
    return _result(tile(X, times), isinstance(times[0], int) and times[0] == 1)


@translates("pad", row_wise=True)
def _pad(X: Tensor, paddings: Sequence[int], pad_value: float = 0.0) -> dict[str, Any]:
    if len(paddings) != 2 * X.ndim:
        raise ShapeError(f"pad needs two widths for each of {X.ndim} axes, not {len(paddings)}.")
    pairs = list(zip(paddings[::2], paddings[1::2]))
    return _result(ops.pad(X, pairs, constant_values=pad_value), not any(pairs[0]))
