"""Pooling, which shrinks a picture by keeping one number from each window of each channel.

Settings are as `windows.py` describes. The stride is the window's size unless given, and a size
of None takes the whole picture. With `ceil_mode`, a last window may hang over the edge.
"""

from typing import Any

from teachflow.core.autodiff import each, flat
from teachflow.core.errors import ShapeError
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.shapes import INT64, Shaped, like_last
from teachflow.ops.windows import check_pictures, checked_slide, pair, to_padding
from teachflow_kernels import pooling as kernels
from teachflow_kernels.windows import Pair
from teachflow_widgets.translation import translatable


def max_pool2d(
    x: Any, size: Any, stride: Any = None, padding: Any = 0, ceil_mode: bool = False
) -> Tensor:
    """The largest pixel of each window. Of pixels that tie, the first gets the gradient.

    out = max(window)
    gradient of x = g for each window's largest pixel, and 0 for the others
    """
    return _max_pool2d(x, **_settings(size, stride, padding, ceil_mode))


def max_pool2d_positions(
    x: Any, size: Any, stride: Any = None, padding: Any = 0, ceil_mode: bool = False
) -> Tensor:
    """Where the first largest pixel of each window lies, as row · width + column."""
    return _max_pool2d_positions(x, **_settings(size, stride, padding, ceil_mode))


def average_pool2d(
    x: Any,
    size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_padding: bool = False,
) -> Tensor:
    """The mean of each window. With `count_padding`, what lies outside counts as zeros.

    out = Σ window / n, for a window of n pixels
    gradient of x = Σ g / n, over the windows that hold the pixel
    """
    settings = _settings(size, stride, padding, ceil_mode)
    return _average_pool2d(x, count_padding=count_padding, **settings)


def _settings(size: Any, stride: Any, padding: Any, ceil_mode: bool) -> dict[str, Any]:
    if size is None:
        return {"size": None, "stride": (1, 1), "padding": to_padding(0)}
    return {
        "size": pair("the window's size", size),
        "stride": pair("stride", size if stride is None else stride),
        "padding": to_padding(padding),
        "ceil_mode": ceil_mode,
    }


def _pooled_shape(
    x: Shaped, size: Pair | None, count_padding: bool = False, **sliding: Any
) -> Spec:
    check_pictures(x)
    if size is None:
        return Spec((*x.shape[:2], 1, 1), x.dtype)
    slides = [checked_slide(x, axis, size[axis], **sliding) for axis in (0, 1)]
    for along in filter(None, [] if count_padding else slides):
        last_start = (along.stops - 1) * along.stride - along.before
        if along.before >= along.size or last_start >= along.length:
            raise ShapeError(
                "a window lies wholly outside the picture, so it has nothing to pool.",
                "Use less padding than the window's size, or turn ceil_mode off.",
            )
    return Spec((*x.shape[:2], *(along.stops if along else None for along in slides)), x.dtype)


_max_pool2d = Op(
    "max_pool2d",
    kernels.max_pool2d,
    _pooled_shape,
    each(lambda g, out, x, **attrs: _max_pool2d_grad(g, out, x, **attrs)),
    translatable("max(each window of {0})"),
)
_max_pool2d_grad: Op = Op(
    "max_pool2d_grad",
    kernels.max_pool2d_gradient,
    like_last,
    formula=translatable("{0}, sent to the largest pixel in each window of {2}"),
)
_max_pool2d_positions = Op(
    "max_pool2d_positions",
    kernels.max_pool2d_positions,
    lambda x, **attrs: Spec(_pooled_shape(x, **attrs).shape, INT64),
    flat,
    translatable("argmax(each window of {0})"),
)
_average_pool2d = Op(
    "average_pool2d",
    kernels.average_pool2d,
    _pooled_shape,
    each(lambda g, out, x, **attrs: _average_pool2d_grad(g, x, **attrs)),
    translatable("mean(each window of {0})"),
)
_average_pool2d_grad: Op = Op(
    "average_pool2d_grad",
    kernels.average_pool2d_gradient,
    like_last,
    formula=translatable("{0}, divided equally over each window"),
    shapes_from=1,
)
