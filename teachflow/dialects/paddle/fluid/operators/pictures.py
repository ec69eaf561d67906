"""Fluid's operators that slide a window over pictures: convolution and pooling."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.table import translates
from teachflow.dialects.surface import note_quirk
from teachflow.ops.composites import interpolated, region_means
from teachflow.ops.windows import check_pictures, pair, to_padding
from teachflow_kernels.convolution import transposed_length
from teachflow_kernels.windows import Padding, Pair, slide

Ints = Sequence[int]


def _channels_first(x: Tensor, data_format: str) -> Tensor:
    check_pictures(x)
    return ops.transpose(x, [0, 3, 1, 2]) if data_format == "NHWC" else x


def _laid_out(x: Tensor, data_format: str) -> Tensor:
    return ops.transpose(x, [0, 2, 3, 1]) if data_format == "NHWC" else x


def padding_of(paddings: Ints, padding_algorithm: str) -> Padding:
    """`paddings` is [down, across] or [top, bottom, left, right]."""
    if padding_algorithm != "EXPLICIT":
        return to_padding(padding_algorithm)
    return to_padding([paddings[:2], paddings[2:]] if len(paddings) == 4 else paddings)


def _dilation_of(dilations: Ints, padding: Padding) -> Pair:
    if padding == "SAME" and max(dilations) > 1:
        note_quirk("With padding='SAME', Fluid ignores the dilation. Give the padding in pixels.")
        return 1, 1
    return pair("dilation", dilations)


def _with_overhang(
    x: Tensor, size: Any, stride: Pair, padding: Padding, dilation: Pair = (1, 1)
) -> Any:
    """More padding for a window that is too large by less than a stride.

    Fluid rounds the number of steps towards zero, so such a window still fits once. Deep networks
    on small pictures rely on it, when they halve a picture of one pixel.
    """
    if padding == "SAME":
        return padding
    sides = []
    for axis, (length, (before, after)) in enumerate(zip(x.shape[2:], padding)):
        reach = (size[axis] - 1) * dilation[axis] + 1 if size[axis] else 0
        lacking = 0 if length is None else reach - before - length - after
        sides.append((before, after + lacking if 0 < lacking < stride[axis] else after))
    return sides


@translates("depthwise_conv2d")
@translates("conv2d", row_wise=True)
def _conv2d(
    Input: Tensor,
    Filter: Tensor,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
) -> dict[str, Any]:
    x, padding = _channels_first(Input, data_format), padding_of(paddings, padding_algorithm)
    stride, dilation = pair("stride", strides), _dilation_of(dilations, padding)
    padding = _with_overhang(x, Filter.shape[-2:], stride, padding, dilation)
    out = ops.conv2d(x, Filter, stride, padding, dilation, groups)
    return {"Output": _laid_out(out, data_format)}


@translates("depthwise_conv2d_transpose")
@translates("conv2d_transpose")
def _conv2d_transpose(
    Input: Tensor,
    Filter: Tensor,
    output_size: Ints = (),
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: str = "NCHW",
) -> dict[str, Any]:
    x, padding = _channels_first(Input, data_format), padding_of(paddings, padding_algorithm)
    stride, dilation = pair("stride", strides), _dilation_of(dilations, padding)
    extra = (0, 0)
    if padding == "SAME":  # as a convolution of the input would pad, though it crops the output
        slides = [slide(axis, *sizes, stride, padding) for axis, sizes in _known_sizes(x, Filter)]
        padding = to_padding([(along.before, along.after) for along in slides])
    if output_size:
        height, width = (
            transposed_length(axis, *sizes, extra, stride, padding, dilation)
            for axis, sizes in _known_sizes(x, Filter)
        )
        extra = output_size[0] - height, output_size[1] - width
        if not all(amount in range(step) for amount, step in zip(extra, stride)):
            raise ShapeError(
                f"conv2d_transpose cannot give the output_size {list(output_size)}.",
                f"Ask for [{height}, {width}], or for less than one stride more.",
            )
    out = ops.conv2d_transpose(x, Filter, stride, padding, dilation, groups, extra)
    return {"Output": _laid_out(out, data_format)}


def _known_sizes(x: Tensor, filters: Tensor) -> list[tuple[int, Pair]]:
    """For each axis, the length of the picture and of the filter."""
    known = [
        (length, size) for length, size in zip(x.shape[2:], filters.shape[2:]) if length and size
    ]
    if len(known) != 2:
        raise ShapeError(
            f"With these settings, the picture's sizes in {shape_text(x.shape)} must be known.",
            "Declare the input's height and width.",
        )
    return list(enumerate(known))


@translates("pool2d", row_wise=True)
def _pool2d(
    X: Tensor,
    pooling_type: str,
    ksize: Ints,
    global_pooling: bool = False,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: str = "EXPLICIT",
    ceil_mode: bool = False,
    exclusive: bool = True,
    adaptive: bool = False,
    data_format: str = "NCHW",
) -> Tensor:
    one_of("pool_type", pooling_type, ["max", "avg"])
    x, stride = _channels_first(X, data_format), pair("pool_stride", strides)
    size = None if global_pooling else pair("pool_size", ksize)
    if adaptive and size:  # the size is then that of the result
        _known_sizes(x, x)
        pool = ops.max if pooling_type == "max" else ops.mean
        return _laid_out(
            region_means(region_means(x, 2, size[0], pool), 3, size[1], pool), data_format
        )
    padding = _with_overhang(x, size or (1, 1), stride, padding_of(paddings, padding_algorithm))
    if pooling_type == "max":
        out = ops.max_pool2d(x, size, stride, padding, ceil_mode)
    else:
        out = ops.average_pool2d(x, size, stride, padding, ceil_mode, count_padding=not exclusive)
    return _laid_out(out, data_format)


@translates("pad2d", row_wise=True)
def _pad2d(
    X: Tensor, paddings: Ints = (0, 0, 0, 0), mode: str = "constant", pad_value: float = 0.0,
    data_format: str = "NCHW",
) -> Tensor:  # fmt: skip
    one_of("mode", mode, ["constant", "reflect", "edge"])
    widths = [(0, 0), (0, 0), paddings[:2], paddings[2:]]
    return _laid_out(ops.pad(_channels_first(X, data_format), widths, mode, pad_value), data_format)


@translates("nearest_interp", row_wise=True)
@translates("bilinear_interp", row_wise=True)
def _resize(
    X: Tensor, interp_method: str, out_h: int = -1, out_w: int = -1, out_d: int = -1,
    scale: float = 0.0, align_corners: bool = True, align_mode: int = 1, data_layout: str = "NCHW",
) -> Tensor:  # fmt: skip
    x = _channels_first(X, data_layout)
    for (axis, (old, _)), given in zip(_known_sizes(x, x), (out_h, out_w)):
        new = int(old * scale) if scale > 0 else given
        ratio = 0 if new == 1 else (old - 1) / (new - 1) if align_corners else old / new
        places = np.arange(whole_number("The new size", new), dtype="float32") * np.float32(ratio)
        if interp_method == "nearest":
            places = np.floor(places + 0.5 * align_corners)
        elif not align_corners and align_mode == 0:  # a pixel lies at its centre
            places = np.maximum(places + (ratio - 1) / 2, 0)
        x = interpolated(x, 2 + axis, places)
    return _laid_out(x, data_layout)
