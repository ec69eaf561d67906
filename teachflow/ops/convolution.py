"""Convolution, which finds a pattern anywhere in a picture by sliding small filters over it.

Each element of the result is the sum of one filter times the pixels under it. Settings are as
`windows.py` describes.
"""

from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.autodiff import each
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.shapes import Shaped, common_dtype, differ, like_last
from teachflow.ops.windows import check_pictures, checked_slide, pair, to_padding
from teachflow_kernels import convolution as kernels
from teachflow_kernels.windows import Pair
from teachflow_widgets.translation import translatable


def conv2d(
    x: Any, filters: Any, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: int = 1
) -> Tensor:
    """(batch, channels, h, w) and filters (n, channels / groups, h, w) give (batch, n, h, w).

    out[b, n, i, j] = Σ filters[n, c, u, v] · x[b, c, i + u, j + v], over c, u and v
    gradient of x = Σ filters · (each pixel of g), laid over its window
    gradient of filters = Σ g · (each window of x)

    A stride multiplies i and j in x's position, and a dilation multiplies u and v.
    """
    return _conv2d(x, filters, **_settings(stride, padding, dilation, groups))


def conv2d_transpose(
    x: Any,
    filters: Any,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    extra: Pair = (0, 0),
) -> Tensor:
    """From the shape of a `conv2d`'s result back to that of its input, with the same filters.

    With a stride, pictures of several sizes give the same result. `extra` rows and columns choose
    a larger one than the smallest. "SAME" padding multiplies the sizes by the stride.

    out = Σ filters · (each pixel of x), laid over its window
    gradient of x = conv2d(g, filters)
    gradient of filters = Σ x · (each window of g)
    """
    settings = _settings(stride, padding, dilation, groups)
    limits = (1, 1) if settings["padding"] == "SAME" else settings["stride"]
    if not all(amount in range(limit) for amount, limit in zip(extra, limits, strict=True)):
        raise UsageError(
            f"conv2d_transpose cannot add {list(extra)} extra rows and columns.",
            "Each must be less than the stride, and 0 with 'SAME' padding.",
        )
    return _conv2d_transpose(x, filters, extra=tuple(extra), **settings)


def _settings(stride: Any, padding: Any, dilation: Any, groups: int) -> dict[str, Any]:
    return {
        "stride": pair("stride", stride),
        "padding": to_padding(padding),
        "dilation": pair("dilation", dilation),
        "groups": whole_number("groups", groups),
    }


def _check_filters(x: Shaped, filters: Shaped, groups: int, transposed: bool) -> None:
    check_pictures(x)
    if len(filters.shape) != 4:
        raise ShapeError(
            f"filters have 4 axes, but these are {shape_text(filters.shape)}.",
            "Shape them [filters, channels, height, width].",
        )
    count, depth = filters.shape[:2]
    if count is not None and count % groups:
        raise ShapeError(f"{count} filters do not split into {groups} groups.", "", [(1, 0)])
    expected = count if transposed else depth and depth * groups
    if differ(x.shape[1], expected):
        raise ShapeError(
            f"the pictures have {x.shape[1]} channels, but the filters are made for {expected}.",
            "Check that the channels come before the height and the width.",
            [(0, 1), (1, 0 if transposed else 1)],
        )


def _conv2d_shape(x: Shaped, filters: Shaped, groups: int, **sliding: Any) -> Spec:
    _check_filters(x, filters, groups, transposed=False)
    slides = [checked_slide(x, axis, filters.shape[2 + axis], **sliding) for axis in (0, 1)]
    sizes = [along.stops if along else None for along in slides]
    return Spec((x.shape[0], filters.shape[0], *sizes), common_dtype(x, filters))


def _transpose_shape(x: Shaped, filters: Shaped, groups: int, **sliding: Any) -> Spec:
    _check_filters(x, filters, groups, transposed=True)
    sizes = [
        kernels.transposed_length(axis, stops, size, **sliding) if stops and size else None
        for axis, (stops, size) in enumerate(zip(x.shape[2:], filters.shape[2:]))
    ]
    if any(size is not None and size < 1 for size in sizes):
        raise ShapeError("the padding leaves nothing of the result.", "Use less padding.")
    depth = filters.shape[1]
    return Spec((x.shape[0], depth and depth * groups, *sizes), common_dtype(x, filters))


_conv2d: Op = Op(
    "conv2d",
    kernels.conv2d,
    _conv2d_shape,
    each(
        lambda g, out, x, filters, **attrs: _input_grad(g, filters, x, **attrs),
        lambda g, out, x, filters, **attrs: _filter_grad(g, x, filters, **attrs),
    ),
    translatable("Σ {1} · (each window of {0})"),
)
# A transposed convolution is the input's gradient, so here the two pictures swap roles.
_conv2d_transpose = Op(
    "conv2d_transpose",
    kernels.conv2d_transpose,
    _transpose_shape,
    each(
        lambda g, out, x, filters, extra, **attrs: _conv2d(g, filters, **attrs),
        lambda g, out, x, filters, extra, **attrs: _filter_grad(x, g, filters, **attrs),
    ),
    translatable("Σ {1} · (each pixel of {0}), laid over its window"),
)
# These two have gradients of their own, which a GAN's gradient penalty needs.
_input_grad: Op = Op(
    "conv2d_input_grad",
    kernels.conv2d_input_gradient,
    like_last,
    each(
        lambda h, out, g, filters, x, **attrs: _conv2d(h, filters, **attrs),
        lambda h, out, g, filters, x, **attrs: _filter_grad(g, h, filters, **attrs),
    ),
    formula=translatable("Σ {1} · (each pixel of {0}), laid over its window"),
    shapes_from=2,
)
_filter_grad: Op = Op(
    "conv2d_filter_grad",
    kernels.conv2d_filter_gradient,
    like_last,
    each(
        lambda h, out, g, x, filters, **attrs: _conv2d(x, h, **attrs),
        lambda h, out, g, x, filters, **attrs: _input_grad(g, h, x, **attrs),
    ),
    formula=translatable("Σ {0} · (each window of {1})"),
    shapes_from=2,
)
