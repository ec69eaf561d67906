"""How do a deep network's values stay in a useful range? Each channel is standardized.

Training uses the mean and variance of the batch, and keeps running averages of both. Testing, and
`clone(for_test=True)`, use those averages, so that a prediction does not depend on its batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from teachflow.core.autodiff import Gradients, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.precision import in_float32
from teachflow.ops.shapes import Shaped, checked_axis, common_dtype, differ, require, same
from teachflow_kernels import normalization as kernels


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
    "mean({0}), or in testing {1}\nvariance({0}), or in testing {2}",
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
    formula="{2} / sqrt({4} + {epsilon}) · ({0}, less what moves the batch's statistics)\n"
    "Σ {0} · ({1} − {3}) / sqrt({4} + {epsilon})\n"
    "Σ {0}",
)
