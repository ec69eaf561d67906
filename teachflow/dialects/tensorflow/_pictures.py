"""Convolution and pooling, which move the pictures' channels first for the core.

TensorFlow's are [batch, height, width, channels], and its filters [height, width, in, out].
"""

from collections.abc import Callable
from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import operation, unwrap, unwrap_alike
from teachflow.dialects.tensorflow.errors import invalid


@operation
def conv2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = "NHWC",
    dilations: Any = None,
) -> Tensor:
    """Slide the filters over the pictures."""
    x, weights = unwrap_alike(input, filters)
    layout = _Layout(data_format, x)
    channels, depth = x.shape[layout.channels], weights.shape[2] if weights.ndim == 4 else None
    if not depth or (channels or 0) % depth:
        raise invalid(
            f"conv2d: filters of shape {weights.shape} do not suit {channels} channels.",
            "Shape them [height, width, channels in, channels out].",
        )
    settings = layout.pair("strides", strides), layout.padding(padding)
    spacing, groups = layout.pair("dilations", dilations or 1), (channels or depth) // depth
    weights = ops.transpose(weights, (3, 2, 0, 1))
    return layout.apply(lambda x: ops.conv2d(x, weights, *settings, spacing, groups))


@operation
def max_pool2d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: str | None = "NHWC"
) -> Tensor:
    """The largest pixel of each window."""
    x = unwrap(input)
    if x.dtype.kind not in "iu":
        return _pooled(ops.max_pool2d, x, ksize, strides, padding, data_format)
    floats = ops.cast(x, "float64")
    return ops.cast(_pooled(ops.max_pool2d, floats, ksize, strides, padding, data_format), x.dtype)


@operation
def avg_pool2d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: str | None = "NHWC"
) -> Tensor:
    """The mean of each window, in which padding does not count."""
    return _pooled(ops.average_pool2d, unwrap(input), ksize, strides, padding, data_format)


def _pooled(
    pool: Callable[..., Tensor], x: Tensor, ksize: Any, strides: Any, padding: Any, data_format: Any
) -> Tensor:
    layout = _Layout(data_format, x)
    window = layout.pair("ksize", ksize), layout.pair("strides", strides or 1)
    return layout.apply(lambda x: pool(x, *window, layout.padding(padding)))


class _Layout:
    def __init__(self, data_format: str | None, x: Tensor) -> None:
        if data_format not in (None, "NHWC", "NCHW"):
            raise UsageError(f"data_format is 'NHWC' or 'NCHW', not {data_format!r:.40}.")
        if x.ndim != 4:
            raise invalid(
                f"A batch of pictures has 4 axes, but this has shape {x.shape}.",
                "Reshape it to [batch, height, width, channels]. A grey picture has 1 channel.",
            )
        self.x, self.channels = x, 1 if data_format == "NCHW" else 3

    def apply(self, function: Callable[[Tensor], Tensor]) -> Tensor:
        if self.channels == 1:
            return function(self.x)
        return ops.transpose(function(ops.transpose(self.x, (0, 3, 1, 2))), (0, 2, 3, 1))

    def pair(self, name: str, value: Any, neutral: Any = 1) -> Any:
        """The setting for height and width, from one for all four axes or a shorter form."""
        if not isinstance(value, list | tuple) or len(value) != 4:
            return value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
        if value[0] != neutral or value[self.channels] != neutral:
            raise UsageError(f"{name} must be {neutral} for the batch and for the channels.")
        return value[2:] if self.channels == 1 else value[1:3]

    def padding(self, padding: Any) -> Any:
        if isinstance(padding, list | tuple) and len(padding) == 4:
            return self.pair("padding", [list(pair) for pair in padding], neutral=[0, 0])
        if padding not in ("SAME", "VALID"):
            raise invalid(
                f"{padding!r:.40} is no padding.",
                "Give 'SAME' or 'VALID', in capitals, or a [before, after] for each of the 4 axes.",
            )
        return padding
