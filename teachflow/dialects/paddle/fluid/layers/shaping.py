"""Layers that convert a tensor or move its elements about."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._dtypes import var_type
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.inputs import numbers_or_slots

__all__ = [
    "cast", "concat", "expand", "flatten", "gather", "gather_nd", "pad", "reshape", "reverse",
    "shape", "slice", "split", "squeeze", "stack", "transpose", "unsqueeze", "unstack", "where",
]  # fmt: skip


def cast(x: Variable, dtype: Any) -> Variable:
    checked_variables("cast", x)
    return Builder("cast").op(X=x, in_dtype=x.dtype, out_dtype=var_type(dtype))


def shape(input: Variable) -> Variable:
    """The sizes that a tensor has during the run, as int32."""
    return Builder("shape").op(Input=input)


def reshape(
    x: Variable,
    shape: Sequence[int],
    actual_shape: Any = None,
    act: str | None = None,
    inplace: bool = False,
    name: str | None = None,
) -> Variable:
    """In `shape`, 0 keeps the size of that axis and -1 stands for whatever is left."""
    sizes = numbers_or_slots(shape, "shape", "Shape", "ShapeTensor")
    builder = Builder("reshape2", name)
    return builder.activate(builder.op(X=x, **{"Shape": actual_shape, **sizes}), act)


def flatten(x: Variable, axis: int = 1, name: str | None = None) -> Variable:
    """A matrix whose rows are the axes before `axis`, and whose columns are the rest."""
    return Builder("flatten", name).op("flatten2", X=x, axis=axis)


def transpose(x: Variable, perm: Sequence[int], name: str | None = None) -> Variable:
    return Builder("transpose", name).op("transpose2", X=x, axis=perm)


def squeeze(input: Variable, axes: Sequence[int], name: str | None = None) -> Variable:
    return Builder("squeeze", name).op("squeeze2", X=input, axes=axes)


def unsqueeze(input: Variable, axes: int | Sequence[int], name: str | None = None) -> Variable:
    return Builder("unsqueeze2", name).op(X=input, axes=[axes] if isinstance(axes, int) else axes)


def concat(input: Sequence[Variable], axis: int = 0, name: str | None = None) -> Variable:
    return Builder("concat", name).op(X=input, axis=axis)


def stack(x: Sequence[Variable], axis: int = 0) -> Variable:
    return Builder("stack").op(X=x, axis=axis)


def split(
    input: Variable, num_or_sections: int | Sequence[int], dim: int = -1, name: str | None = None
) -> list[Variable]:
    """This many equal parts, or parts of these sizes."""
    how = num_or_sections
    sizes: dict[str, Any] = {"num": how} if isinstance(how, int) else {"sections": how}
    rank = len(checked_variables("split", input)[0].shape)
    axis = dim + rank if isinstance(dim, int) and dim < 0 else dim
    return Builder("split", name).ops(X=input, axis=axis, **sizes)["Out"]


def slice(
    input: Variable, axes: Sequence[int], starts: Sequence[int], ends: Sequence[int]
) -> Variable:
    bounds = numbers_or_slots(starts, "starts", "StartsTensor", "StartsTensorList")
    bounds |= numbers_or_slots(ends, "ends", "EndsTensor", "EndsTensorList")
    fixed = -1 if len(bounds) > 2 else 1  # tells real Paddle whether it can infer the sizes
    return Builder("slice").op(Input=input, axes=axes, infer_flags=[fixed] * len(axes), **bounds)


def gather(input: Variable, index: Variable, overwrite: bool = True) -> Variable:
    """The rows at `index`. A row that is picked twice gets the sum of both gradients."""
    return Builder("gather").op(X=input, Index=index)


def gather_nd(input: Variable, index: Variable, name: str | None = None) -> Variable:
    """The items whose coordinates lie along the last axis of `index`."""
    return Builder("gather_nd", name).op(X=input, Index=index)


def where(condition: Variable) -> Variable:
    """A row of coordinates for each element that is true."""
    return Builder("where_index").op(Condition=condition)


def reverse(x: Variable, axis: int | Sequence[int]) -> Variable:
    return Builder("reverse").op(X=x, axis=[axis] if isinstance(axis, int) else axis)


def unstack(x: Variable, axis: int = 0, num: int | None = None) -> list[Variable]:
    count = whole_number("num", num or checked_variables("unstack", x)[0].shape[axis])
    return Builder("unstack").ops(X=x, axis=axis, num=count)["Y"]


def expand(x: Variable, expand_times: Any, name: str | None = None) -> Variable:
    """So many copies, end to end, along each axis."""
    times = numbers_or_slots(expand_times, "expand_times", "ExpandTimes", "Expand_times_tensor")
    return Builder("expand", name).op(X=x, **times)


def pad(x: Variable, paddings: Sequence[int], pad_value: float = 0.0, name: Any = None) -> Variable:
    """`paddings` has the widths before and after for the first axis, then for the next."""
    return Builder("pad", name).op(X=x, paddings=paddings, pad_value=pad_value)
