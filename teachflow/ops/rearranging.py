"""The ops that give the same elements another shape. Their gradients move them back."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.autodiff import Gradients, each
from teachflow.core.errors import ShapeError, WrongTypeError, shape_text
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.creation import or_zeros
from teachflow.ops.shapes import Shaped, checked_axes, checked_axis, common_dtype, differ, like_last
from teachflow_kernels import rearranging as kernels


def reshape(x: Any, shape: Sequence[int | None]) -> Tensor:
    """The elements, in order, in a new shape. None keeps a size; one -1 takes what is left.

    out.flat[i] = x.flat[i]
    gradient of x = g, in the shape of x
    """
    try:
        sizes = tuple(size if size is None else operator.index(size) for size in shape)
    except TypeError:
        raise WrongTypeError(
            f"reshape: {shape!r:.60} is no list of whole numbers.",
            "Give sizes such as [2, -1], and divide them with //.",
        ) from None
    return _reshape(x, shape=sizes)


def expand_dims(x: Any, axis: int | tuple[int, ...]) -> Tensor:
    """A new axis of size 1.

    out[i, 0, j] = x[i, j], for axis 1
    gradient of x = g, in the shape of x
    """
    return _expand_dims(x, axis=axis)


def squeeze(x: Any, axis: int | tuple[int, ...] | None = None) -> Tensor:
    """Without these axes of size 1, or without all that are known to have that size.

    out[i, j] = x[i, 0, j], for axis 1
    gradient of x = g, in the shape of x
    """
    if axis is None:
        axis = tuple(number for number, size in enumerate(np.shape(x)) if size == 1)
    return _squeeze(x, axis=axis)


def transpose(x: Any, axes: Sequence[int] | None = None) -> Tensor:
    """The axes in a new order; reversed, unless one is given.

    out[j, i] = x[i, j], for a matrix
    gradient of x = g, with the axes put back
    """
    return _transpose(x, axes=tuple(reversed(range(np.ndim(x))) if axes is None else axes))


def concat(parts: Sequence[Any], axis: int = 0) -> Tensor:
    """The parts end to end along an axis.

    out = [*parts[0], *parts[1], ...], for axis 0
    gradient of each part = its own stretch of g
    """
    return _concat(*parts, axis=axis)


def split(x: Any, sizes: int | Sequence[int], axis: int = 0) -> list[Tensor]:
    """Parts of these sizes along an axis, or this many equal ones.

    out = x[:a], x[a : a + b], ..., for sizes [a, b, ...]
    gradient of x = concat(the g of each part)
    """
    return _split.apply(x, sizes=sizes if isinstance(sizes, int) else tuple(sizes), axis=axis)


def _reshape_shape(x: Shaped, shape: tuple[int | None, ...]) -> Spec:
    kept = [axis for axis, size in enumerate(shape) if size is None]
    before = [size for axis, size in enumerate(x.shape) if axis not in kept]
    after = [size for size in shape if size is not None and size != -1]
    known, wanted = math.prod(size for size in before if size is not None), math.prod(after)
    if -1 in shape:
        fits = shape.count(-1) == 1 and wanted > 0 and (None in before or known % wanted == 0)
    else:
        fits = wanted == known or (None in before and known > 0 and wanted % known == 0)
    if not fits or min(after, default=0) < 0 or max(kept, default=-1) >= len(x.shape):
        raise ShapeError(
            f"the elements of {shape_text(x.shape)} do not fill the shape {shape_text(shape)}.",
            "The sizes must multiply to the same number. At most one of them may be -1.",
        )
    rest = None if None in before or -1 not in shape else known // wanted
    sizes = [x.shape[i] if i in kept else rest if n == -1 else n for i, n in enumerate(shape)]
    return Spec(tuple(sizes), x.dtype)


def _expanded_shape(x: Shaped, axis: int | tuple[int, ...]) -> Spec:
    rank = len(x.shape) + np.size(axis)
    new, sizes = checked_axes(axis, rank), iter(x.shape)
    return Spec(tuple(1 if i in new else next(sizes) for i in range(rank)), x.dtype)


def _squeezed_shape(x: Shaped, axis: int | tuple[int, ...]) -> Spec:
    gone = checked_axes(axis, len(x.shape))
    for i in gone:
        if differ(x.shape[i], 1):
            raise ShapeError(
                f"axis {i} has size {x.shape[i]}, and only a size of 1 can be removed.",
                "",
                [(0, i)],
            )
    return Spec(tuple(size for i, size in enumerate(x.shape) if i not in gone), x.dtype)


def _transposed_shape(x: Shaped, axes: tuple[int, ...]) -> Spec:
    if sorted(checked_axes(axes, len(x.shape))) != list(range(len(x.shape))):
        raise ShapeError(f"{list(axes)} must name each of the {len(x.shape)} axes once.")
    return Spec(tuple(x.shape[axis] for axis in axes), x.dtype)


def _transpose_gradient(g: Tensor, out: Tensor, x: Tensor, axes: tuple[int, ...]) -> Tensor:
    return transpose(g, np.argsort(checked_axes(axes, x.ndim)).tolist())


def _concat_shape(*parts: Shaped, axis: int) -> Spec:
    first = parts[0].shape
    axis = checked_axis(axis, len(first))
    for number, part in enumerate(parts):
        wrong = [i for i, pair in enumerate(zip(first, part.shape)) if i != axis and differ(*pair)]
        if wrong or len(part.shape) != len(first):
            raise ShapeError(
                f"{shape_text(first)} and {shape_text(part.shape)} do not join along axis {axis}.",
                "Every other axis must have the same size in all the parts.",
                [(operand, i) for i in wrong for operand in (0, number)],
            )
    lengths = [part.shape[axis] for part in parts]
    total = None if None in lengths else sum(filter(None, lengths))
    return Spec((*first[:axis], total, *first[axis + 1 :]), common_dtype(*parts))


def _concat_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    return _split_like.apply(arriving[0], *node.inputs, **node.attrs)


def _split_shape(x: Shaped, sizes: int | tuple[int, ...], axis: int) -> list[Spec]:
    axis = checked_axis(axis, len(x.shape))
    whole = x.shape[axis]
    lengths = [whole and whole // sizes] * sizes if isinstance(sizes, int) else list(sizes)
    known = [length for length in lengths if length is not None]
    if min(known, default=0) < 0 or differ(whole, sum(known)):
        raise ShapeError(f"a size of {whole} does not split into {sizes}.", "", [(0, axis)])
    return [Spec((*x.shape[:axis], n, *x.shape[axis + 1 :]), x.dtype) for n in lengths]


def _split_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    return [concat(or_zeros(arriving, node.outputs), node.attrs["axis"])]


_reshaped_back = each(lambda g, out, x, *like, **attrs: _reshape_like(g, x))

_reshape = Op("reshape", kernels.reshape, _reshape_shape, _reshaped_back, "reshape({0})")
_reshape_like: Op = Op(
    "reshape_like", kernels.reshape_like, like_last, _reshaped_back, "reshape({0})", shapes_from=1
)
_expand_dims = Op("expand_dims", kernels.expand_dims, _expanded_shape, _reshaped_back)
_squeeze = Op("squeeze", kernels.squeeze, _squeezed_shape, _reshaped_back)
_transpose = Op("transpose", kernels.transpose, _transposed_shape, each(_transpose_gradient))
_concat = Op("concat", kernels.concat, _concat_shape, _concat_gradient)
_split = Op("split", kernels.split, _split_shape, _split_gradient)
_split_like = Op(
    "split_like",
    kernels.split_like,
    lambda x, *parts, axis: [Spec(part.shape, x.dtype) for part in parts],
    _split_gradient,
    shapes_from=1,
)
