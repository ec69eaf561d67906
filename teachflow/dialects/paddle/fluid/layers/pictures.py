"""Layers for pictures. A size or a stride is one number, or [down, across].

Padding may also be "SAME", "VALID", [top, bottom, left, right], or a pair for each of the 4 axes.
"""

from functools import partial
from typing import Any

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError, UsageError
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.initializer import Normal
from teachflow.dialects.paddle.fluid.operators.pictures import padding_of
from teachflow.dialects.surface import strict
from teachflow.ops.windows import check_pictures, pair, to_padding

__all__ = [
    "adaptive_pool2d", "conv2d", "conv2d_transpose", "image_resize", "interpolate", "pad2d",
    "pool2d", "resize_bilinear", "resize_nearest",
]  # fmt: skip


def conv2d(
    input: Variable,
    num_filters: int,
    filter_size: Any,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    use_cudnn: bool = True,
    act: str | None = None,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Variable:
    """act(filters slid over the pictures + bias): one output channel for each filter."""
    axis, channels = _channels("conv2d", input, data_format)
    attrs = conv_attrs(stride, padding, dilation, groups, data_format)
    _check_groups(channels, num_filters, attrs["groups"])
    height, width = pair("filter_size", filter_size)
    # The names of the parameters follow from this choice of Fluid's, though no number does.
    depthwise = groups == channels and not use_cudnn
    layer = Builder("depthwise_conv2d" if depthwise else "conv2d", name)
    shape = [num_filters, channels // attrs["groups"], height, width]
    start = Normal(0, (2 / (channels * height * width)) ** 0.5)
    filters = layer.parameter(param_attr, shape, input.dtype, start)
    out = layer.op(Input=input, Filter=filters, **attrs)
    return layer.activate(layer.add_bias(out, bias_attr, axis), act)


def conv2d_transpose(
    input: Variable,
    num_filters: int,
    output_size: Any = None,
    filter_size: Any = None,
    padding: Any = 0,
    stride: Any = 1,
    dilation: Any = 1,
    groups: int | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    use_cudnn: bool = True,
    act: str | None = None,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Variable:
    """A convolution run backwards, which enlarges pictures. Give either size, or both."""
    axis, channels = _channels("conv2d_transpose", input, data_format)
    attrs = conv_attrs(stride, padding, dilation, groups, data_format)
    _check_groups(channels, num_filters, attrs["groups"])
    attrs["output_size"] = [] if output_size is None else list(pair("output_size", output_size))
    if filter_size is None:
        filter_size = _filter_that_fits(input.shape[2:] if axis == 1 else input.shape[1:3], attrs)
    depthwise = groups == channels == num_filters and not use_cudnn
    layer = Builder("depthwise_conv2d_transpose" if depthwise else "conv2d_transpose", name)
    shape = [channels, num_filters // attrs["groups"], *pair("filter_size", filter_size)]
    out = layer.op(Input=input, Filter=layer.parameter(param_attr, shape, input.dtype), **attrs)
    return layer.activate(layer.add_bias(out, bias_attr, axis), act)


def pool2d(
    input: Variable,
    pool_size: Any = -1,
    pool_type: str = "max",
    pool_stride: Any = 1,
    pool_padding: Any = 0,
    global_pooling: bool = False,
    use_cudnn: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
    exclusive: bool = True,
    data_format: str = "NCHW",
) -> Variable:
    """The 'max' or 'avg' of each window. An `exclusive` average leaves the padding out."""
    if pool_size == -1 and not global_pooling:
        raise UsageError("pool2d has no window.", "Give a pool_size, or global_pooling=True.")
    attrs = _padding_attrs(pool_padding, data_format)
    if ceil_mode and attrs["padding_algorithm"] == "VALID":
        raise UsageError("With ceil_mode a window may pass the edge, which 'VALID' forbids.")
    return Builder("pool2d", name).op(
        X=input,
        pooling_type=pool_type,
        ksize=[-1, -1] if global_pooling else list(pair("pool_size", pool_size)),
        global_pooling=global_pooling,
        strides=list(pair("pool_stride", pool_stride)),
        ceil_mode=ceil_mode,
        exclusive=exclusive,
        **attrs,
    )


def adaptive_pool2d(
    input: Variable, pool_size: Any, pool_type: str = "max", *, name: str | None = None
) -> Variable:
    """Pooling whose result has the size `pool_size`."""
    size = list(pair("pool_size", pool_size))
    return Builder("pool2d", name).op(X=input, pooling_type=pool_type, ksize=size, adaptive=True)


def pad2d(
    input: Variable, paddings: Any = (0, 0, 0, 0), mode: str = "constant", pad_value: float = 0.0,
    data_format: str = "NCHW", name: str | None = None,
) -> Variable:  # fmt: skip
    """Wider by [top, bottom, left, right], with a "constant", or by "reflect" or "edge"."""
    channel_axis(data_format)
    return Builder("pad2d", name).op(
        X=input, paddings=paddings, mode=mode, pad_value=pad_value, data_format=data_format
    )


def image_resize(
    input: Variable, out_shape: Any = None, scale: float | None = None, name: str | None = None,
    resample: str = "BILINEAR", *, align_corners: bool = True, align_mode: int = 1,
    data_format: str = "NCHW",
) -> Variable:  # fmt: skip
    """The pictures at the size `out_shape`, or else at `scale` times their own."""
    method = one_of("resample", resample, ["bilinear", "nearest"], any_case=True)
    channel_axis(data_format)
    if out_shape is None and not scale:
        raise UsageError("A resize needs out_shape or scale.")
    height, width = (-1, -1) if out_shape is None else pair("out_shape", out_shape)
    return Builder(f"{method}_interp", name).op(
        X=input, interp_method=method, out_h=height, out_w=width, data_layout=data_format,
        scale=scale if out_shape is None else 0.0, align_corners=align_corners,
        align_mode=align_mode,
    )  # fmt: skip


interpolate = resize_bilinear = image_resize
resize_nearest = partial(strict(image_resize, "resize_nearest"), resample="NEAREST")


def conv_attrs(
    stride: Any, padding: Any, dilation: Any, groups: int | None, data_format: str = "NCHW"
) -> dict[str, Any]:
    """A convolution's arguments, as its operator names them."""
    return {
        "strides": list(pair("stride", stride)),
        "dilations": list(pair("dilation", dilation)),
        "groups": 1 if groups is None else whole_number("groups", groups),
        **_padding_attrs(padding, data_format),
    }


def channel_axis(layout: str, rank: int = 4) -> int:
    one_of("The layout", layout, ["NCHW", "NHWC"])
    return 1 if layout == "NCHW" else rank - 1


def _padding_attrs(padding: Any, data_format: str) -> dict[str, Any]:
    axis = channel_axis(data_format)
    if isinstance(padding, list | tuple) and len(padding) == 4:
        if not isinstance(padding[0], list | tuple):
            padding = [padding[:2], padding[2:]]
        elif any(padding[0]) or any(padding[axis]):
            raise UsageError(
                "Only the height and the width can be padded.", "Give the rest [0, 0]."
            )
        else:
            padding = padding[2:] if axis == 1 else padding[1:3]
    sides = to_padding(padding)
    return {
        "paddings": [0, 0] if sides == "SAME" else [*sides[0], *sides[1]],
        "padding_algorithm": padding.upper() if isinstance(padding, str) else "EXPLICIT",
        "data_format": data_format,
    }


def _channels(where: str, input: Variable, data_format: str) -> tuple[int, int]:
    """Their axis, and their number."""
    axis = channel_axis(data_format)
    checked_variables(where, [input])
    check_pictures(input._cell)
    if input.shape[axis] < 0:
        raise ShapeError(
            f"{where} must know the number of channels, but the input is {list(input.shape)}.",
            "Declare it, as the 3 in [None, 3, 32, 32].",
        )
    return axis, input.shape[axis]


def _check_groups(channels: int, num_filters: int, groups: int) -> None:
    if channels % groups or whole_number("num_filters", num_filters) % groups:
        raise ShapeError(
            f"{channels} channels and {num_filters} filters do not split into {groups} groups.",
            "Choose a number of groups that divides both.",
        )


def _filter_that_fits(picture: list[int], attrs: dict[str, Any]) -> list[int]:
    if not attrs["output_size"] or min(picture) < 0:
        raise UsageError(
            "conv2d_transpose cannot tell how large its filters are.",
            "Give filter_size, or else output_size and an input of known height and width.",
        )
    padding: Any = padding_of(attrs["paddings"], "EXPLICIT")
    settings = zip(attrs["output_size"], picture, attrs["strides"], padding, attrs["dilations"])
    return [
        (wanted - (length - 1) * stride + sum(sides) - 1) // dilation + 1
        for wanted, length, stride, sides, dilation in settings
    ]
