"""Batch normalization, which standardizes each channel, and layer normalization, each sample.

Batch norm trains with the mean and variance of the batch, and keeps running averages of both.
Testing, and `clone(for_test=True)`, use those, so that a prediction does not depend on its batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.autodiff import Gradients, add_all, each, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops import reductions
from teachflow.ops.composing import composite
from teachflow.ops.creation import or_zeros
from teachflow.ops.padding import pad
from teachflow.ops.precision import in_float32
from teachflow.ops.shapes import (
    Shaped,
    checked_axis,
    common_dtype,
    differ,
    fits,
    reduce,
    require,
    same,
)
from teachflow_kernels import normalization as kernels
from teachflow_widgets.translation import translatable


class Normalized(NamedTuple):
    out: Tensor
    running_mean: Tensor  # the next values, for the caller to assign
    running_variance: Tensor
    mean: Tensor  # what `out` was normalized by
    variance: Tensor


@in_float32
def batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    running_mean: Any,
    running_variance: Any,
    training: bool = True,
    momentum: Any = 0.9,
    epsilon: float = 1e-5,
    axis: int = 1,
    unbiased: bool = False,
) -> Normalized:
    """Each channel along `axis` brought to mean 0 and variance 1, then scaled and offset.

    A running average keeps the share `momentum` of its old value. With `unbiased`, it takes in a
    variance that was divided by n − 1 instead of n. Only `out` carries a gradient.

    out = scale · z + offset, where z = (x − mean) / s and s = sqrt(variance + epsilon)
    gradient of x = scale / s · (g − mean(g) − z · mean(g · z)), or in testing scale / s · g
    gradient of scale = Σ g · z
    gradient of offset = Σ g
    """
    running, mode = (running_mean, running_variance), {"axis": axis, "training": training}
    used = _statistics.apply(x, *running, **mode)
    out = _batch_norm(x, scale, offset, *used, epsilon=float(epsilon), **mode)
    updated = _running.apply(*running, *used, momentum, x, unbiased=unbiased, **mode)
    return Normalized(out, *updated, *used)


@composite
@in_float32
def layer_norm(
    x: Any, scale: Any = None, offset: Any = None, axis: int | None = None, epsilon: float = 1e-5
) -> Tensor:
    """Each sample brought to mean 0 and variance 1, then scaled and offset.

    A sample is the axes from `axis` on: unless given, those that `scale` has, or else the last.

    out = scale · z + offset, where z = (x − mean) / s and s = sqrt(variance + epsilon)
    gradient of x = (h − mean(h) − z · mean(h · z)) / s, where h = g · scale
    """
    x = as_tensor(x)
    if axis is None:
        axis = -max(len(getattr(scale, "shape", ())), 1)
    z = _standardize(x, axis=checked_axis(axis, x.ndim), epsilon=non_negative("epsilon", epsilon))
    out = z if scale is None else z * scale
    out = out if offset is None else out + offset
    if not fits(out, x.shape):
        raise ShapeError(
            f"layer_norm: the scale or offset broadcasts {shape_text(x.shape)} to "
            f"{shape_text(out.shape)}.",
            "Give them the last sizes of the input.",
        )
    return out


def local_response_norm(x: Tensor, size: int, scale: float, power: float, bias: float) -> Tensor:
    """x / (bias + scale · Σ x²) ^ power, summed over `size` nearby channels, as in AlexNet."""
    before = (whole_number("size", size) - 1) // 2
    squares = pad(x * x, [(0, 0), (before, size - 1 - before), (0, 0), (0, 0)])
    total = add_all([squares[:, i : i + 1 - size or None] for i in range(size)])
    return x * (bias + scale * total) ** -power


def _standardized_shapes(x: Shaped, axis: int, epsilon: float) -> list[Spec]:
    require("f", x)
    return [same(x), reduce(x, tuple(range(axis, len(x.shape))), keepdims=True)]


def _row_mean(x: Tensor, axis: int) -> Tensor:
    return reductions.mean(x, tuple(range(axis, x.ndim)), keepdims=True)


def _standardize_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    (z, gain), axis = node.outputs, node.attrs["axis"]
    share = _standardize_grad(*or_zeros(arriving[:1], [z]), z, gain, axis=axis)
    if arriving[1] is None:  # only a second derivative comes through the gain
        return [share]
    width = reductions.element_count(z, axis=tuple(range(axis, z.ndim)))
    return [share - arriving[1] * gain * gain / width * z]


def _channels_shape(x: Shaped, *per_channel: Shaped, axis: int, **attrs: Any) -> Spec:
    require("f", x)
    axis = checked_axis(axis, len(x.shape))
    for operand, values in enumerate(per_channel, 1):
        if len(values.shape) != 1 or differ(values.shape[0], x.shape[axis]):
            raise ShapeError(
                f"{shape_text(x.shape)} has {x.shape[axis]} channels, but a value for each has "
                f"shape {shape_text(values.shape)}.",
                "Check which axis holds the channels.",
                [(0, axis), (operand, 0)],
            )
    return Spec(x.shape, common_dtype(x, *per_channel))


def _statistics_shapes(x: Shaped, *running: Shaped, **attrs: Any) -> list[Spec]:
    _channels_shape(x, *running, **attrs)
    return [same(values) for values in running]


def _running_shapes(mean: Shaped, variance: Shaped, *others: Shaped, **attrs: Any) -> list[Spec]:
    momentum = others[2]
    if momentum.shape not in [(), (1,)]:
        raise ShapeError(f"momentum must be one number, not {shape_text(momentum.shape)}.")
    common_dtype(mean, momentum)
    return [same(mean), same(variance)]


def _gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    """This includes the way through the batch's statistics, which therefore pass nothing back."""
    x, scale, _, mean, variance = node.inputs
    return _batch_norm_grad.apply(arriving[0], x, scale, mean, variance, **node.attrs)


_statistics = Op(
    "batch_statistics",
    kernels.batch_statistics,
    _statistics_shapes,
    flat,
    translatable("mean({0}), or in testing {1}\nvariance({0}), or in testing {2}"),
)
_running = Op(
    "running_statistics",
    kernels.running_statistics,
    _running_shapes,
    flat,
    "{4} · {0} + (1 − {4}) · {2}\n{4} · {1} + (1 − {4}) · {3}",
    shapes_from=5,
)
_batch_norm = Op(
    "batch_norm",
    kernels.batch_norm,
    _channels_shape,
    _gradient,
    "{1} · ({0} − {3}) / sqrt({4} + {epsilon}) + {2}",
)
_batch_norm_grad = Op(
    "batch_norm_grad",
    kernels.batch_norm_gradient,
    lambda g, x, scale, *statistics, **attrs: [same(x), same(scale), same(scale)],
    formula=translatable(
        "{2} / sqrt({4} + {epsilon}) · ({0}, less what moves the batch's statistics)\n"
        "Σ {0} · ({1} − {3}) / sqrt({4} + {epsilon})\n"
        "Σ {0}"
    ),
)
_standardize = Op(
    "standardize",
    kernels.standardize,
    _standardized_shapes,
    _standardize_gradient,
    "({0} − mean({0})) / sqrt(variance({0}) + {epsilon})\n1 / sqrt(variance({0}) + {epsilon})",
)
_standardize_grad: Op = Op(
    "standardize_grad",
    kernels.standardize_gradient,
    lambda g, z, gain, axis: same(z),
    each(
        lambda h, out, g, z, gain, axis: _standardize_grad(h, z, gain, axis=axis),
        lambda h, out, g, z, gain, axis: (
            -gain * (h * _row_mean(g * z, axis) + g * _row_mean(h * z, axis))
        ),
        lambda h, out, g, z, gain, axis: reductions.unbroadcast(h * out, gain) / gain,
    ),
    "{2} · ({0} − mean({0}) − {1} · mean({0} · {1}))",
)
