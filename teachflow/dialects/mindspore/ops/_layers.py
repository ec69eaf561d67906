"""What the layers compute, as functions that take their weights as arguments."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of, refuse_unless_default
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.naming import label_now
from teachflow.core.tensor import Tensor
from teachflow.data.resampling import resized
from teachflow.dialects.mindspore._tensor import operation, promoted, unwrap
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.ops._maths import matmul
from teachflow.nn.pooling import adaptive_average
from teachflow.ops import composites, pooling
from teachflow.ops.shapes import differ
from teachflow.ops.windows import check_pictures, pair


@operation
def relu(input: Any) -> Tensor:
    """max(x, 0)"""
    return ops.relu(unwrap(input))


@operation
def relu6(x: Any) -> Tensor:
    """min(max(x, 0), 6)"""
    return ops.clip(unwrap(x), 0, 6)


@operation
def leaky_relu(input: Any, alpha: float = 0.2) -> Tensor:
    """x if x > 0, else alpha · x"""
    return ops.leaky_relu(unwrap(input), float(alpha))


@operation
def elu(input_x: Any, alpha: float = 1.0) -> Tensor:
    """x if x > 0, else alpha · (exp(x) − 1)"""
    return composites.elu(unwrap(input_x), alpha)


@operation
def gelu(input: Any, approximate: str = "none") -> Tensor:
    """x times the chance that a normal number is less than x."""
    return composites.gelu(
        unwrap(input), one_of("approximate", approximate, ["none", "tanh"]) == "tanh"
    )


@operation
def silu(input: Any) -> Tensor:
    """x · sigmoid(x)"""
    return ops.multiply(x := unwrap(input), ops.sigmoid(x))


@operation
def softplus(input: Any) -> Tensor:
    """log(1 + exp(x))"""
    return composites.softplus(unwrap(input))


@operation
def softmax(input: Any, axis: Any = -1) -> Tensor:
    """exp(x) / sum(exp(x)) along `axis`."""
    return ops.softmax(
        unwrap(input), axis[0] if isinstance(axis, tuple) and len(axis) == 1 else axis
    )


@operation
def log_softmax(logits: Any, axis: int = -1) -> Tensor:
    return ops.log_softmax(unwrap(logits), axis)


@operation
def dropout(input: Any, p: float = 0.5, training: bool = True) -> Tensor:
    """Zero each element with probability `p`, and divide the others by 1 − p."""
    return ops.dropout(unwrap(input), p, training)


@operation
def dense(input: Any, weight: Any, bias: Any = None) -> Tensor:
    """input @ weight.T + bias, for a weight that is (outputs, inputs)."""
    x, w = unwrap(input), unwrap(weight)
    if not x.shape or differ(x.shape[-1], w.shape[-1]):
        error = ShapeError(
            f"Dense: it takes rows of {w.shape[-1]} numbers, but its input has shape {x.shape}.",
            "Make in_channels the size of the input's last axis."
            + " Flatten pictures first." * (x.ndim > 2),
            [(0, x.ndim - 1), (1, w.ndim - 1)] if x.shape else [],
        )
        error.operands = [(label_now(each), each.shape, each.dtype) for each in (x, w)]
        raise error
    product = unwrap(matmul(x, w.T))
    return product if bias is None else ops.add(*promoted(product, bias))


@operation
def bias_add(input_x: Any, bias: Any) -> Tensor:
    """One number added to each channel, which is axis 1."""
    x, b = promoted(input_x, bias)
    if x.ndim < 2 or b.shape != x.shape[1:2]:
        raise ShapeError(f"A bias of shape {b.shape} has no number for each channel of {x.shape}.")
    return x + (ops.reshape(b, [-1, *[1] * (x.ndim - 2)]) if x.ndim > 2 else b)


def window_pair(name: str, value: Any) -> tuple[int, int]:
    """(down, across), from one number, from two, or from (1, 1, down, across)."""
    long = isinstance(value, list | tuple) and len(value) == 4 and tuple(value[:2]) == (1, 1)
    return pair(name, value[2:] if long else value)


def core_padding(pad_mode: str, padding: Any) -> Any:
    """`padding` is one number, (down, across) or (top, bottom, left, right)."""
    mode = one_of("pad_mode", pad_mode, ["same", "valid", "pad"], any_case=True)
    amounts = list(padding) if isinstance(padding, list | tuple) else [padding] * 2
    if mode == "pad":
        return [amounts[:2], amounts[2:]] if len(amounts) == 4 else amounts
    if any(amounts):
        raise UsageError(
            f"The padding is {padding}, but pad_mode={pad_mode!r} chooses its own.",
            "Add pad_mode='pad'.",
        )
    return mode


@operation
def conv2d(
    input: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    pad_mode: str = "valid",
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    """(batch, channels, h, w) and a weight (n, channels / groups, h, w) give (batch, n, h, w)."""
    x, filters = promoted(input, weight)
    steps, gaps = window_pair("stride", stride), window_pair("dilation", dilation)
    out = ops.conv2d(x, filters, steps, core_padding(pad_mode, padding), gaps, groups)
    return out if bias is None else bias_add(out, bias)


@operation
def max_pool2d(
    x: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    *,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> Any:
    """The largest pixel of each window. Unlike the layer, it strides by the window by default."""
    given = unwrap(x), kernel_size, stride, padding, ceil_mode
    largest = ops.max_pool2d(*given)
    return (largest, pooling.max_pool2d_positions(*given)) if return_indices else largest


@operation
def avg_pool2d(input_x: Any, kernel_size: Any = 1, stride: Any = 1, padding: Any = 0) -> Tensor:
    return ops.average_pool2d(unwrap(input_x), kernel_size, stride, padding, count_padding=True)


@operation
def interpolate(
    input: Any,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: Any = None,
    recompute_scale_factor: Any = None,
) -> Tensor:
    """Resize (batch, channels, h, w) to a size, or by a factor that gives a whole one."""
    x, way = unwrap(input), one_of("mode", mode, ["nearest", "bilinear"])
    refuse_unless_default("interpolate", align_corners=(bool(align_corners), False))
    check_pictures(x)
    if (size is None) == (scale_factor is None):
        raise UsageError("interpolate needs either a size or a scale_factor.")
    if size is None:
        exact = np.array(x.shape[2:]) * scale_factor
        if not recompute_scale_factor and (exact % 1).any():
            raise UsageError(f"The new size would be {exact}.", "Add recompute_scale_factor=True.")
        size = exact.astype(int).tolist()
    return resized(x, pair("size", size), (2, 3), "linear" if way == "bilinear" else way)


@operation
def adaptive_avg_pool2d(input: Any, output_size: Any) -> Tensor:
    """The mean of each of so many regions, whatever the size of the picture."""
    x = unwrap(input)
    check_pictures(x[None] if x.ndim == 3 else x)
    return adaptive_average(x, output_size)


def normalized(
    x: Any, scale: Any, bias: Any, mean: Any, variance: Any, training: bool, **settings: Any
) -> Any:
    """The core's batch norm. In training it moves the statistics on, if they are Parameters."""
    if unwrap(x).ndim == 1:
        raise ShapeError(f"Batch norm needs (batch, channels, ...), not shape {x.shape}.")
    tensors: Any = promoted(x, scale, bias, mean, variance)
    result = ops.batch_norm(*tensors, **settings | {"training": training, "unbiased": True})
    for statistic, new in ((mean, result.running_mean), (variance, result.running_variance)):
        if training and isinstance(statistic, Parameter):
            statistic._assign(new)
    return result


__all__ = [
    "adaptive_avg_pool2d", "avg_pool2d", "bias_add", "conv2d", "dense", "dropout", "elu", "gelu",
    "interpolate", "leaky_relu", "log_softmax", "max_pool2d", "relu", "relu6", "silu", "softmax",
    "softplus",
]  # fmt: skip
