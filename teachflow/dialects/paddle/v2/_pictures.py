"""The layers for pictures, which fold and unfold the one flat row that v2 keeps each in."""

import math
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, several, whole_number
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, new_name, vectors
from teachflow.dialects.paddle.v2._weights import bias, given, weight
from teachflow.dialects.paddle.v2.activation import Activation, Relu
from teachflow.dialects.paddle.v2.attr import Param
from teachflow.dialects.paddle.v2.pooling import Avg, Max, Pooling
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.normalization import local_response_norm


def img_conv(
    input: Layer, filter_size: Any, num_filters: int, name: str | None = None,
    num_channels: int | None = None, act: Activation | None = None, groups: int = 1,
    stride: Any = 1, padding: Any = 0, dilation: Any = 1, bias_attr: Any = None,
    param_attr: Any = None, shared_biases: bool = True, layer_attr: Any = None,
    filter_size_y: int | None = None, stride_y: int | None = None, padding_y: int | None = None,
    dilation_y: int | None = None, trans: bool = False, layer_type: str | None = None,
) -> Layer:  # fmt: skip
    """A convolution, with ReLU unless told otherwise. A pair of sizes is (across, down)."""
    refuse_unless_default("img_conv", shared_biases=(shared_biases, True), trans=(trans, False))
    one_of("layer_type", layer_type or "exconv", ["exconv", "cudnn_conv"])  # a hint
    name, count = new_name(name, "conv"), whole_number("num_filters", num_filters)
    channels, *sides = _folded(vectors("img_conv", input), num_channels)
    if channels % whole_number("groups", groups) or count % groups:
        raise ShapeError(f"{channels} channels and {count} filters do not make {groups} groups.")
    size, step = _pair("filter_size", filter_size, filter_size_y), _pair("stride", stride, stride_y)
    edge, gaps = _pair("padding", padding, padding_y, 0), _pair("dilation", dilation, dilation_y)
    reach = [(n - 1) * gap + 1 for n, gap in zip(size, gaps)]
    height, width = (_stops(*axis, math.floor) for axis in zip(sides, reach, step, edge))
    shape, total = [count, channels // groups, *size], count * height * width

    def compute(x: Value, w: Tensor, b: Tensor | None = None) -> Tensor:
        pictures = ops.reshape(x.rows, [-1, channels, *sides])
        out = ops.conv2d(pictures, ops.reshape(w, shape), step, edge, gaps, groups)
        return ops.reshape(out if b is None else out + ops.expand_dims(b, -1), [-1, total])

    std = math.sqrt(2 / (channels * size[1] ** 2))
    weights = [weight(f"{name}.w0", (1, math.prod(shape)), param_attr, std)]
    weights += bias(name, (count, 1), bias_attr)
    conv = Layer(name, "conv", [input], total, compute, weights, picture=(height, width))
    conv.activation = given("act", act, Activation, Relu())
    return add(conv, layer_attr)


def img_pool(
    input: Layer, pool_size: int, name: str | None = None, num_channels: int | None = None,
    pool_type: Any = None, stride: int = 1, padding: int = 0, layer_attr: Any = None,
    pool_size_y: int | None = None, stride_y: int | None = None, padding_y: int | None = None,
    ceil_mode: bool = True, exclude_mode: bool | None = None,
) -> Layer:  # fmt: skip
    """The largest pixel of each window, or their mean. A last window may hang over the edge."""
    how = given("pool_type", pool_type, Pooling, Max())
    if not isinstance(how, Max | Avg):
        raise UsageError("Pictures are pooled with paddle.pooling.Max() or Avg().")
    channels, *sides = _folded(vectors("img_pool", input), num_channels)
    size, step = _pair("pool_size", pool_size, pool_size_y), _pair("stride", stride, stride_y)
    edge, rounded = _pair("padding", padding, padding_y, 0), math.ceil if ceil_mode else math.floor
    height, width = (_stops(*axis, rounded) for axis in zip(sides, size, step, edge))
    axes = zip((height, width), sides, size, step, edge)
    edges = [(p, max((n - 1) * s + k - length - p, 0)) for n, length, k, s, p in axes]

    def compute(x: Value) -> Tensor:
        window = ops.reshape(x.rows, [-1, channels, *sides]), size, step, edges
        if isinstance(how, Max):
            return ops.reshape(ops.max_pool2d(*window), [-1, pool.size])
        return ops.average_pool2d(*window, False, exclude_mode is False).reshape(-1, pool.size)

    pool = Layer(new_name(name, "pool"), "pool", [input], channels * height * width, compute)
    pool.picture = height, width
    return add(pool, layer_attr)


def img_cmrnorm(
    input: Layer, size: int, scale: float = 0.0128, power: float = 0.75, name: str | None = None,
    num_channels: int | None = None, layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """Each pixel, damped by the same pixel of `size` nearby channels."""
    shape, factor = _folded(vectors("img_cmrnorm", input), num_channels), whole_number("size", size)

    def compute(x: Value) -> Tensor:
        out = local_response_norm(x.rows.reshape(-1, *shape), size, scale / factor, power, 1)
        return out.reshape(-1, input.size)

    layer = Layer(new_name(name, "crmnorm"), "norm", [input], input.size, compute)
    layer.picture = shape[1:]
    return add(layer, layer_attr)


def batch_norm(
    input: Layer, act: Activation | None = None, name: str | None = None, img3D: bool = False,
    num_channels: int | None = None, bias_attr: Any = None, param_attr: Any = None,
    layer_attr: Any = None, batch_norm_type: str | None = None, epsilon: float = 1e-5,
    moving_average_fraction: float = 0.9, use_global_stats: bool | None = None,
) -> Layer:  # fmt: skip
    """Standardizes each channel, and then applies ReLU unless told otherwise.

    Its static parameters `w1` and `w2` are the moving mean and variance, which testing uses.
    """
    defaults = {"img3D": (img3D, False), "use_global_stats": (use_global_stats is not False, True)}
    refuse_unless_default("batch_norm", **defaults)
    one_of("batch_norm_type", batch_norm_type or "batch_norm", ["batch_norm", "cudnn_batch_norm"])
    name, is_picture = new_name(name, "batch_norm"), vectors("batch_norm", input).picture
    shape = _folded(input, num_channels) if is_picture or num_channels else (input.size, 1, 1)

    def compute(x: Value, scale: Tensor, mean: Tensor, variance: Tensor, *b: Tensor) -> Tensor:
        rows: Any = [w[0] for w in (scale, b[0] if b else ops.zeros_like(scale), mean, variance)]
        settings: Any = {"momentum": moving_average_fraction, "epsilon": epsilon}
        out, *moved = ops.batch_norm(x.rows.reshape(-1, *shape), *rows, **settings)
        for old, new in zip((mean, variance), moved):
            if old.variable is not None:
                old.variable.bind(new[None])
        return out.reshape(-1, input.size)

    row, ones = (1, shape[0]), Param(initial_mean=1.0, initial_std=0.0)
    weights = [weight(f"{name}.w0", row, param_attr or ones)]
    weights += [weight(f"{name}.w{i}", row, Param(is_static=True, initial_std=0.0)) for i in (1, 2)]
    weights += bias(name, row, bias_attr)
    layer = Layer(name, "batch_norm", [input], input.size, compute, weights)
    layer.picture = shape[1:] if is_picture or num_channels else None
    layer.activation = given("act", act, Activation, Relu())
    return add(layer, layer_attr)


def _pair(name: str, across: Any, down: Any, least: int = 1) -> tuple[int, int]:
    """(down, across), as the core takes it."""
    across, *rest = several(name, across, [1, 2])
    down = (rest or [across])[0] if down is None else down
    return whole_number(name, down, least), whole_number(name, across, least)


def _folded(layer: Layer, channels: int | None) -> tuple[int, int, int]:
    """Channels, height and width. A row that says nothing else is taken to be square."""
    side = math.isqrt(layer.size // whole_number("num_channel", channels or 1))
    height, width = layer.picture or (side, side)
    channels = channels or layer.size // (height * width)
    if channels * height * width != layer.size:
        raise ShapeError(
            f"The {layer.size} numbers of {layer.name!r} are not {channels} × {height} × {width}.",
            "Check num_channel. If pictures are not square, give layer.data a height and a width.",
        )
    return channels, height, width


def _stops(length: int, window: int, stride: int, padding: int, rounded: Any) -> int:
    stops = int(rounded((length + 2 * padding - window) / stride)) + 1
    if stops < 1:
        raise ShapeError(f"A window of {window} does not fit in a side of {length} pixels.")
    return stops
