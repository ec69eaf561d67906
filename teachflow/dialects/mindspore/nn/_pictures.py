"""Convolutions and pools, over (batch, channels, height, width)."""

import math
from functools import partial
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Function, Tensor, promoted, unwrap
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.nn._layer import Applying, Layer, weights
from teachflow.dialects.mindspore.ops import functional as F
from teachflow.dialects.mindspore.ops._layers import core_padding, window_pair
from teachflow.dialects.surface import refuse_unless_default
from teachflow.nn.convolution import checked_groups
from teachflow.ops.pooling import max_pool2d_positions


class _Convolution(Layer):
    _shown = "kernel_size stride pad_mode padding dilation group has_bias weight_init bias_init"

    def __post_init__(self) -> None:
        checked_groups(self.in_channels, self.out_channels, self.group)
        core_padding(self.pad_mode, self.padding)
        for name in "kernel_size", "stride", "dilation":
            setattr(self, name, window_pair(name, getattr(self, name)))
        self.format = one_of("data_format", vars(self).get("data_format", "NCHW"), ["NCHW"])
        shape = (*self._channels_of_weight(), *self.kernel_size)
        start = partial(weights, dtype=self.dtype, fan_in=math.prod(shape[1:]))
        self.weight = start(self.weight_init, shape)
        self.bias = start(self.bias_init, (self.out_channels,)) if self.has_bias else None

    def _channels_of_weight(self) -> tuple[int, int]:
        return self.out_channels, self.in_channels // self.group

    def construct(self, x: Any) -> Any:
        return self._with_weight(x, self.weight)

    def _with_weight(self, x: Any, weight: Any) -> Any:
        settings = self.stride, self.pad_mode, self.padding, self.dilation, self.group
        return F.conv2d(x, weight, self.bias, *settings)

    def extend_repr(self) -> str:
        channels = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        return f"{channels}, {super().extend_repr()}, format={self.format}"


class _Forwards(_Convolution):
    in_channels: int
    out_channels: int
    kernel_size: Any
    stride: Any = 1
    pad_mode: str = "same"
    padding: Any = 0
    dilation: Any = 1
    group: int = 1
    has_bias: bool = False
    weight_init: Any = None
    bias_init: Any = None


class Conv2d(_Forwards):
    """By default it pads to keep the picture's size, and has no bias."""

    data_format: str = "NCHW"
    dtype: Any = float32


class Conv1d(_Forwards):
    """Along (batch, channels, length), which it treats as a picture one pixel high."""

    dtype: Any = float32

    def __post_init__(self) -> None:
        if isinstance(self.weight_init, Tensor) and self.weight_init.ndim == 3:
            vars(self)["weight_init"] = self.weight_init.expand_dims(2)
        self.kernel_size, self.stride = (1, self.kernel_size), (1, self.stride)
        self.padding, self.dilation = (0, 0, self.padding, self.padding), (1, self.dilation)
        super().__post_init__()

    def construct(self, x: Any) -> Any:
        if F.rank(x) != 3:
            raise ShapeError(f"Conv1d needs (batch, channels, length), not shape {x.shape}.")
        return super().construct(x.expand_dims(2)).squeeze(2)


class Conv2dTranspose(_Convolution):
    """Back from the shape of a Conv2d's result to that of its input."""

    in_channels: int
    out_channels: int
    kernel_size: Any
    stride: Any = 1
    pad_mode: str = "same"
    padding: Any = 0
    output_padding: Any = 0
    dilation: Any = 1
    group: int = 1
    has_bias: bool = False
    weight_init: Any = None
    bias_init: Any = None
    dtype: Any = float32

    def __post_init__(self) -> None:
        core_padding(self.pad_mode, self.output_padding)
        super().__post_init__()

    def _channels_of_weight(self) -> tuple[int, int]:
        return self.in_channels, self.out_channels // self.group

    def construct(self, x: Any) -> Any:
        padding, extra = core_padding(self.pad_mode, self.padding), self.output_padding
        if padding == "valid":  # a window that is narrower than its stride still fills it
            axes = zip(self.kernel_size, self.stride, self.dilation)
            extra = [max(stride - (size - 1) * gap - 1, 0) for size, stride, gap in axes]
        pictures, filters = promoted(x, self.weight)
        extra = (extra, extra) if isinstance(extra, int) else tuple(extra)
        settings = self.stride, padding, self.dilation, self.group, extra
        out = ops.conv2d_transpose(pictures, filters, *settings)
        return out if self.bias is None else F.bias_add(out, self.bias)


class _Pool(Layer):
    _shown = "kernel_size stride pad_mode"

    kernel_size: Any = 1
    stride: Any = 1
    pad_mode: str = "valid"
    padding: Any = 0

    def __post_init__(self) -> None:
        one_of("data_format", self.data_format, ["NCHW"])
        window = window_pair("kernel_size", self.kernel_size), window_pair("stride", self.stride)
        self._window = *window, core_padding(self.pad_mode, self.padding)
        self.pad_mode = self.pad_mode.upper()

    def _pooled(self, pool: Function, x: Any, *options: Any) -> Any:
        if F.rank(x) == 3:  # one picture
            return self._pooled(pool, unwrap(x)[None], *options)[0]
        return pool(unwrap(x), *self._window, self.ceil_mode, *options)


class MaxPool2d(_Pool):
    """The largest pixel of each window. Its stride is 1 unless you give one."""

    dilation: Any = 1
    return_indices: bool = False
    ceil_mode: bool = False
    data_format: str = "NCHW"

    def __post_init__(self) -> None:
        super().__post_init__()
        gaps = window_pair("dilation", self.dilation)
        refuse_unless_default("MaxPool2d", dilation=(gaps, (1, 1)))

    def construct(self, x: Any) -> Any:
        largest = self._pooled(ops.max_pool2d, x)
        return (largest, self._pooled(max_pool2d_positions, x)) if self.return_indices else largest


class AvgPool2d(_Pool):
    """The mean of each window. Padding counts as zeros only with pad_mode='pad'."""

    ceil_mode: bool = False
    count_include_pad: bool = True
    divisor_override: int | None = None
    data_format: str = "NCHW"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.divisor_override is not None:
            whole_number("divisor_override", self.divisor_override)
            where = "AvgPool2d with divisor_override"
            refuse_unless_default(where, ceil_mode=(self.ceil_mode, False))

    def construct(self, x: Any) -> Any:
        if self.divisor_override:
            scale = math.prod(self._window[0]) / self.divisor_override
            return self._pooled(ops.average_pool2d, x, True) * scale
        counts_padding = self.count_include_pad and self.pad_mode == "PAD"
        return self._pooled(ops.average_pool2d, x, counts_padding)


class AdaptiveAvgPool2d(Applying, function=F.adaptive_avg_pool2d):
    output_size: Any


__all__ = ["AdaptiveAvgPool2d", "AvgPool2d", "Conv1d", "Conv2d", "Conv2dTranspose", "MaxPool2d"]
publish(globals())
