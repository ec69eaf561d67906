"""ONNX rules for layers: linear, attention, recurrent, convolution, pooling and the like."""

import math
from typing import Any

import numpy as np

from teachflow.core.errors import Shape
from teachflow.core.tensor import Tensor
from teachflow.files.onnx.graph import Graph, Rule, Untranslatable, Value, in_float32, number
from teachflow.files.onnx.reductions import nan_flags
from teachflow.files.onnx.shapes import filled_like
from teachflow_kernels.convolution import transposed_length
from teachflow_kernels.quantization import levels
from teachflow_kernels.recurrent_layers import CELLS
from teachflow_kernels.windows import Pair, window_over


def _known(sizes: Shape) -> Pair:
    height, width = sizes
    if height is None or width is None:
        raise Untranslatable(
            "with these settings while a height or a width is open",
            "Declare the height and the width of the input. Only the batch size needs None.",
        )
    return height, width


def _pads(picture: Shape, size: Shape, **sliding: Any) -> list[int]:
    """Top, left, bottom and right, in pixels: runtimes differ on "SAME" and on `ceil_mode`."""
    adapts = sliding["padding"] == "SAME" or sliding.get("ceil_mode")
    if not adapts or sliding["stride"] == (1, 1):
        picture = (1, 1)  # any picture gets the same padding
    down, across = window_over(_known(picture), _known(size), **sliding)
    return [down.before, across.before, down.after, across.after]


def _conv2d(graph: Graph, x: Tensor, filters: Tensor, groups: int, **sliding: Any) -> Value:
    pads = _pads(x.shape[2:], filters.shape[2:], **sliding)
    steps = {"strides": sliding["stride"], "dilations": sliding["dilation"]}
    return graph.add("Conv", x, filters, pads=pads, group=groups, **steps)


def _conv2d_transpose(
    graph: Graph, x: Tensor, filters: Tensor, groups: int, extra: Pair, **sliding: Any
) -> Value:
    size = _known(filters.shape[2:])
    stops = _known(x.shape[2:]) if sliding["padding"] == "SAME" else (1, 1)
    height, width = (transposed_length(i, stops[i], size[i], extra, **sliding) for i in (0, 1))
    down, across = window = window_over((height, width), size, **sliding)
    # What is left over at the far edge, once the window has made its last stop.
    unpainted = [(a.before + a.length + a.after - a.reach) % a.stride for a in window]
    return graph.add(
        "ConvTranspose",
        x,
        filters,
        pads=[down.before, across.before, down.after, across.after],
        output_padding=unpainted,
        strides=sliding["stride"],
        dilations=sliding["dilation"],
        group=groups,
    )


def _pool(x: Tensor, size: Pair, **sliding: Any) -> dict[str, Any]:
    pads = _pads(x.shape[2:], size, **sliding)
    if any(pad >= limit for pad, limit in zip(pads, size * 2)):
        raise Untranslatable("with padding as wide as its window", "Use less padding.")
    return {"kernel_shape": size, "strides": sliding["stride"], "pads": pads}


def _max_pool2d(graph: Graph, x: Tensor, size: Pair | None, **sliding: Any) -> Value:
    """ONNX's pools pass over a NaN, and start from the least finite number."""
    kind, window = ("GlobalMaxPool", {}) if size is None else ("MaxPool", _pool(x, size, **sliding))
    largest, has_nan = (graph.add(kind, values, **window) for values in (x, nan_flags(graph, x)))
    is_least = graph.add("Equal", largest, np.finfo(x.dtype).min)
    largest = graph.add("Where", is_least, number(-math.inf, x), largest)
    return graph.add("Where", graph.cast(has_nan, bool), number(math.nan, x), largest)


def _average_pool2d(
    graph: Graph, x: Tensor, size: Pair | None, count_padding: bool, **sliding: Any
) -> Value:
    if size is None:
        return graph.add("GlobalAveragePool", x)
    window = _pool(x, size, **sliding)
    return graph.add("AveragePool", x, count_include_pad=int(count_padding), **window)


def _batch_statistics(graph: Graph, x: Tensor, *running: Any, axis: int, training: bool) -> Any:
    if not training:
        return list(running)
    others = [other for other in range(x.ndim) if other != axis % x.ndim]
    centred = graph.add("Sub", x, graph.add("ReduceMean", x, others))
    squares = graph.add("Mul", centred, centred)
    return [graph.add("ReduceMean", values, others, keepdims=0) for values in (x, squares)]


def _batch_norm(
    graph: Graph, x: Tensor, *per_channel: Tensor, axis: int, epsilon: float, training: bool
) -> Value:
    if axis % x.ndim == 1:
        return graph.add("BatchNormalization", x, *per_channel, epsilon=epsilon)
    if x.ndim == 1:
        row = graph.add("Unsqueeze", x, [0])
        normal = graph.add("BatchNormalization", row, *per_channel, epsilon=epsilon)
        return graph.add("Squeeze", normal, [0])
    swap = list(range(x.ndim))  # ONNX has its channels on axis 1
    swap[1], swap[axis] = swap[axis], swap[1]
    swapped = graph.add("Transpose", x, perm=swap)
    normal = graph.add("BatchNormalization", swapped, *per_channel, epsilon=epsilon)
    return graph.add("Transpose", normal, perm=swap)


def _dropout_mask(
    graph: Graph, x: Tensor, rate: float, upscale: bool, training: bool, stream: Any
) -> Value:
    if training:
        raise Untranslatable("while it drops at random", "Turn it off with training=False.")
    return filled_like(graph, x, 1 if upscale else 1 - rate)


def _fake_quantize(
    graph: Graph, x: Tensor, step: Tensor, zero: Tensor, first: int, last: int
) -> Value:
    """A weight is stored as its levels, a byte each. Other values are rounded on each run."""
    if last > 255 or x.dtype != np.float32:
        raise Untranslatable("beyond 8 bits or float32", "Quantize float32 to 8 bits or fewer.")
    if not (graph.is_fixed(step) and graph.is_fixed(zero)):
        raise Untranslatable("with a range that depends on the input", "Give it a fixed range.")
    steps, zeros = np.broadcast_arrays(graph.value_of(step), graph.value_of(zero))
    if not np.isfinite(steps).all():
        raise Untranslatable("with a range that is not finite", "Lower the learning rate.")
    axes = [axis - steps.ndim + x.ndim for axis, size in enumerate(steps.shape) if size != 1]
    if len(axes) > 1:
        raise Untranslatable("with ranges along several axes", "Give one range for each channel.")
    shape, along = ((-1,), {"axis": axes[0]}) if axes else ((), {})
    grid = steps.reshape(shape), zeros.reshape(shape).astype("uint8")
    if graph.is_fixed(x):
        whole = levels(graph.value_of(x), steps, zeros, first, last).astype("uint8")
        return graph.add(
            "DequantizeLinear", graph.constant(whole, f"{x.name}.levels"), *grid, **along
        )
    inside: Value = graph.failing_if(graph.add("IsNaN", x), x, "has no level for NaN")
    if (first, last) != (0, 255):  # QuantizeLinear clips only to what a byte holds
        low, high = (np.asarray((level - zeros) * steps) for level in (first, last))
        inside = graph.add("Min", graph.add("Max", inside, low), high)
    rounded = graph.add("QuantizeLinear", inside, *grid, **along)
    return graph.add("DequantizeLinear", rounded, *grid, **along)


def _linear(graph: Graph, x: Tensor, weight: Tensor, *bias: Tensor) -> Value:
    if x.ndim == 2 and x.dtype == np.float32:
        return graph.add("Gemm", x, weight, *bias, transB=1)
    product = graph.add("MatMul", x, graph.add("Transpose", weight))
    return graph.add("Add", product, *bias) if bias else product


def _attention_weights(graph: Graph, q: Tensor, k: Tensor, *masks: Tensor, causal: bool) -> Value:
    never, one, zero = number(-math.inf, q), np.int64(1), np.int64(0)

    def size(x: Tensor, axis: int) -> str:
        return graph.add("Gather", graph.add("Shape", x), np.int64(axis))

    scaled = graph.add("Div", q, graph.add("Sqrt", graph.cast(size(q, -1), q.dtype)))
    turned = graph.add("Transpose", k, perm=[*range(k.ndim - 2), k.ndim - 1, k.ndim - 2])
    scores = graph.add("MatMul", scaled, turned)
    for mask in masks:
        step = ("Where", mask, scores, never) if mask.dtype == bool else ("Add", scores, mask)
        scores = graph.add(*step)
    if causal:
        queries, keys = (graph.add("Range", zero, size(x, -2), one) for x in (q, k))
        is_earlier = graph.add("LessOrEqual", keys, graph.add("Unsqueeze", queries, [1]))
        scores = graph.add("Where", is_earlier, scores, never)
    weights = graph.add("Softmax", scores, axis=-1)  # all NaN for a query that may look nowhere
    return graph.add("Where", graph.add("Equal", scores, never), number(0, q), weights)


_GATE_ORDERS = {"rnn": [0], "gru": [1, 0, 2], "lstm": [0, 3, 1, 2]}  # ONNX's, in terms of ours


def _recurrent_layer(
    graph: Graph,
    x: Tensor,
    start: Tensor,
    *others: Tensor,
    cell: str,
    activation: str,
    reverse: bool,
) -> list[Value]:
    size, order = start.shape[2] or 0, _GATE_ORDERS[cell]
    rows = [block * size + row for block in order for row in range(size)]
    weight_ih, weight_hh, *biases = (
        graph.add("Unsqueeze", graph.add("Gather", weight, rows), [0]) for weight in others[:4]
    )
    lengths: Value = ""
    if others[4:]:
        steps = graph.add("Shape", x, end=1)
        within = graph.add("Max", graph.add("Min", graph.cast(others[4], "int64"), steps), [0])
        lengths = graph.cast(within, "int32")
    starts = [graph.add("Gather", start, [i]) for i in range(CELLS[cell].states)]
    settings: dict[str, Any] = {"linear_before_reset": 1} if cell == "gru" else {}
    settings |= {"activations": ["Relu"]} if activation == "relu" else {}
    settings |= {"hidden_size": size, "direction": "reverse" if reverse else "forward"}
    inputs = x, weight_ih, weight_hh, graph.add("Concat", *biases, axis=1), lengths, *starts
    hidden, *ends = graph.add_many(1 + len(starts), cell.upper(), *inputs, **settings)
    end = graph.add("Concat", *ends, axis=0)
    if others[4:]:  # ONNX would give zeros for an empty sequence
        end = graph.add("Where", graph.add("Unsqueeze", graph.cast(lengths, bool), [1]), end, start)
    return [graph.add("Squeeze", hidden, [1]), end, end]  # only a gradient reads the third


RULES: dict[str, Rule] = {
    "linear": _linear,
    "affine": _linear,
    "attention_weights": in_float32(_attention_weights),
    "recurrent_layer": _recurrent_layer,
    "conv2d": _conv2d,
    "conv2d_transpose": _conv2d_transpose,
    "max_pool2d": in_float32(_max_pool2d),
    "average_pool2d": _average_pool2d,
    "batch_statistics": _batch_statistics,
    "batch_norm": _batch_norm,
    "dropout_mask": _dropout_mask,
    "fake_quantize": _fake_quantize,
}
