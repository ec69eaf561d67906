"""The ops that make a tensor from only a shape."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.autodiff import Gradients, flat
from teachflow.core.conversions import refuse_copy
from teachflow.core.errors import Shape, ShapeError, shape_text
from teachflow.core.grouping import Objective, Operator, current_operator
from teachflow.core.literals import as_tensor, holds_tensors, is_tensor
from teachflow.core.op import Op
from teachflow.core.session import default_stream
from teachflow.core.tensor import OPS, Spec, Tensor, to_array, to_dtype, to_shape
from teachflow.core.watch import attached, tell_loss
from teachflow.ops.shapes import INT64, Shaped, checked_axis, common_dtype, only, same
from teachflow_kernels import creation as kernels
from teachflow_kernels.arrays import Array
from teachflow_kernels.creation import Stream
from teachflow_widgets.translation import translatable


def fill(shape: Sequence[int], value: float, dtype: Any = "float32") -> Tensor:
    """A tensor with the same value everywhere.

    out[i] = value. It has no gradient.
    """
    refuse_copy(value, "fill")
    return _made(_fill, shape, value=value, dtype=to_dtype(dtype))


def uniform(
    shape: Sequence[int],
    low: float = 0.0,
    high: float = 1.0,
    dtype: Any = "float32",
    stream: Stream = default_stream,
) -> Tensor:
    """Random numbers spread evenly from `low` up to `high`. A Program draws anew on each run.

    out = low + (high − low) · u, for u drawn evenly from 0 up to 1. It has no gradient.
    """
    refuse_copy([low, high], "uniform")
    return _made(_uniform, shape, low=low, high=high, dtype=to_dtype(dtype), stream=stream)


def normal(
    shape: Sequence[int],
    mean: float = 0.0,
    std: float = 1.0,
    dtype: Any = "float32",
    stream: Stream = default_stream,
) -> Tensor:
    """Random numbers from a normal distribution. A Program draws anew on each run.

    out = mean + std · z, for z drawn with mean 0 and variance 1. It has no gradient.
    """
    refuse_copy([mean, std], "normal")
    return _made(_normal, shape, mean=mean, std=std, dtype=to_dtype(dtype), stream=stream)


def or_zeros(gradients: Gradients, tensors: Sequence[Tensor]) -> list[Tensor]:
    """The gradients, with zeros for each tensor that got none."""
    return [zeros_like(tensor) if g is None else g for g, tensor in zip(gradients, tensors)]


def _made(op: Op, shape: Sequence[Any], **attrs: Any) -> Tensor:
    """If a size is a tensor, such as `shape_of(x)[0]`, the op's twin in `dynamic.py` makes it."""
    if not holds_tensors(shape):
        return op(shape=to_shape(shape), **attrs)
    known = to_shape([None if is_tensor(size) else size for size in shape])
    return OPS[f"dynamic_{op.name}"](as_tensor(shape), known=known, **attrs)


def _as_asked(shape: tuple[int | None, ...], dtype: Any, **attrs: Any) -> Spec:
    if None in shape:
        raise ShapeError(
            f"every size must be known, but the shape is {shape_text(shape)}.",
            "Give a size that only a run knows as a tensor, such as teachflow.ops.shape_of(x)[0].",
        )
    return Spec(shape, dtype)


def _filled(shape: Shape, value: float, dtype: Any) -> Spec:
    to_array(value, dtype)  # which refuses a value that does not fit
    return _as_asked(shape, dtype)


def _range_shape(start: Shaped, limit: Shaped, step: Shaped, length: int | None) -> Spec:
    if start.shape or limit.shape or step.shape:
        raise ShapeError("its start, its limit and its step must be single numbers.")
    return Spec((length,), common_dtype(start, limit, step))


def _along(like: Shaped, shape: Shape, axis: int, value: float, dtype: Any) -> Spec:
    size = like.shape[checked_axis(axis, len(like.shape))]
    to_array(value, dtype)
    return Spec(tuple(size if n is None else n for n in shape), dtype)


_fill = Op("fill", kernels.fill, _filled, flat, translatable("{value} everywhere"), needs_xp=True)
_uniform = Op("uniform", kernels.uniform, _as_asked, flat, needs_xp=True)
_normal = Op("normal", kernels.normal, _as_asked, flat, needs_xp=True)
truncated_normal = Op("truncated_normal", kernels.truncated_normal, _as_asked, flat, needs_xp=True)
fill_along = Op(
    "fill_along",
    kernels.fill_along,
    _along,
    flat,
    translatable("{value} everywhere"),
    shapes_from=0,
)
# `length` is None if only a run can tell it.
arange = Op("arange", kernels.arange, only("iuf", _range_shape), flat, "range({0}, {1}, {2})")
shape_of = Op(
    "shape_of",
    kernels.shape_of,
    lambda x: Spec((len(x.shape),), INT64),
    flat,
    "shape({0})",
    shapes_from=0,
)
zeros_like = Op("zeros_like", kernels.zeros_like, same, flat, "0", shapes_from=0)
ones_like = Op("ones_like", kernels.ones_like, same, flat, "1", shapes_from=0)


def _seed(loss: Array, operator: Operator | None = None) -> Array:
    """A Plan passes the node's operator. Outside one, that is still open."""
    if attached.get():
        operator = operator or current_operator("seed_gradient")
        tell_loss(loss, operator.objective or Objective("", operator.source))
    return kernels.ones_like(loss)


seed_gradient = Op("seed_gradient", _seed, only("f", same), flat, "∂{0} / ∂{0} = 1")
