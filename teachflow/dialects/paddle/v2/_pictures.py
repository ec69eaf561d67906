"""The layers for pictures, which fold and unfold the one flat row that v2 keeps each in."""

import math
from typing import Any

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, all_or_none, new_name, vectors
from teachflow.dialects.paddle.v2._weights import bias, given, weight
from teachflow.dialects.paddle.v2.activation import Activation, Relu
from teachflow.dialects.paddle.v2.pooling import Avg, Max, Pooling
from teachflow.dialects.surface import refuse_unless_default


def simple_img_conv_pool(
    input: Layer,
    filter_size: int,
    num_filters: int,
    pool_size: int,
    name: str | None = None,
    pool_type: Any = None,
    act: Activation | None = None,
    groups: int = 1,
    conv_stride: int = 1,
    conv_padding: int = 0,
    bias_attr: Any = None,
    num_channel: int | None = None,
    param_attr: Any = None,
    shared_bias: bool = True,
    conv_layer_attr: Any = None,
    pool_stride: int = 1,
    pool_padding: int = 0,
    pool_layer_attr: Any = None,
) -> Layer:
    """A convolution, with ReLU unless told otherwise, and then the largest pixel of each window."""
    where, name = "simple_img_conv_pool", new_name(name, "conv_pool")
    refuse_unless_default(where, groups=(groups, 1), shared_bias=(shared_bias, True))
    channels, *sides = _folded(vectors(where, input), num_channel)
    count, side = whole_number("num_filters", num_filters), whole_number("filter_size", filter_size)

    def convolve(x: Value, w: Tensor, b: Tensor | None = None) -> Tensor:
        pictures = ops.reshape(x.rows, [-1, channels, *sides])
        filters = ops.reshape(w, [count, channels, side, side])
        out = ops.conv2d(pictures, filters, conv_stride, conv_padding)
        return ops.reshape(out if b is None else out + ops.expand_dims(b, -1), [-1, conv.size])

    seen = channels * side * side
    weights = [weight(f"{name}_conv.w0", (1, count * seen), param_attr, math.sqrt(2 / seen))]
    weights += bias(f"{name}_conv", (count, 1), bias_attr)
    height, width = (_stops(n, side, conv_stride, conv_padding, math.floor) for n in sides)
    conv = Layer(f"{name}_conv", "conv", [input], count * height * width, convolve, weights)
    conv.activation, conv.picture = given("act", act, Activation, Relu()), (height, width)
    with all_or_none():
        add(conv, conv_layer_attr)
        pool = _pool(conv, f"{name}_pool", pool_type, pool_size, pool_stride, pool_padding)
        return add(pool, pool_layer_attr)


def _pool(input: Layer, name: str, pool_type: Any, size: int, stride: int, padding: int) -> Layer:
    how = given("pool_type", pool_type, Pooling, Max())
    if not isinstance(how, Max | Avg):
        raise UsageError("Pictures are pooled with paddle.pooling.Max() or Avg().")
    pool2d = ops.max_pool2d if isinstance(how, Max) else ops.average_pool2d
    channels, *sides = _folded(input, None)
    height, width = (_stops(n, size, stride, padding, math.ceil) for n in sides)

    def compute(x: Value) -> Tensor:
        out = pool2d(ops.reshape(x.rows, [-1, channels, *sides]), size, stride, padding, True)
        return ops.reshape(out, [-1, channels * height * width])

    return Layer(name, "pool", [input], channels * height * width, compute, picture=(height, width))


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
    room = length + 2 * padding - whole_number("A window's size", window)
    if room < 0:
        raise ShapeError(f"A window of {window} does not fit in a side of {length} pixels.")
    return int(rounded(room / whole_number("A stride", stride))) + 1
