"""Which layers slide a window? Convolutions and pools, over (batch, channels, height, width)."""

import math
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError, UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Function, Tensor, promoted, unwrap
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.nn._layer import Layer, weights
from teachflow.dialects.mindspore.ops import functional as F
from teachflow.dialects.mindspore.ops._layers import core_padding, window_pair
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.pooling import max_pool2d_positions


class Conv2d(Layer):
    """By default it pads to keep the picture's size, and has no bias."""

    _shown = ("kernel_size", "stride", "pad_mode", "padding", "dilation", "group", "has_bias")

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        pad_mode: str = "same",
        padding: Any = 0,
        dilation: Any = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCHW",
        dtype: Any = float32,
    ) -> None:
        super().__init__()
        self.in_channels = whole_number("in_channels", in_channels)
        self.out_channels = whole_number("out_channels", out_channels)
        if in_channels % whole_number("group", group) or out_channels % group:
            raise UsageError(f"{in_channels} and {out_channels} channels make no {group} groups.")
        core_padding(pad_mode, padding)
        self.kernel_size = window_pair("kernel_size", kernel_size)
        self.stride, self.dilation = (
            window_pair("stride", stride),
            window_pair("dilation", dilation),
        )
        self.pad_mode, self.padding, self.group, self.has_bias = pad_mode, padding, group, has_bias
        self.weight_init, self.bias_init = weight_init, bias_init
        self.format = one_of("data_format", data_format, ["NCHW"])
        shape = self._weight_shape()
        self.weight = weights(weight_init, shape, dtype, fan_in := math.prod(shape[1:]))
        self.bias = weights(bias_init, (out_channels,), dtype, fan_in) if has_bias else None

    def _weight_shape(self) -> tuple[int, ...]:
        return self.out_channels, self.in_channels // self.group, *self.kernel_size

    def construct(self, x: Any) -> Any:
        return self._with_weight(x, self.weight)

    def _with_weight(self, x: Any, weight: Any) -> Any:
        settings = self.stride, self.pad_mode, self.padding, self.dilation, self.group
        return F.conv2d(x, weight, self.bias, *settings)

    def extend_repr(self) -> str:
        return (
            f"input_channels={self.in_channels}, output_channels={self.out_channels}, "
            f"{super().extend_repr()}, weight_init={self.weight_init}, "
            f"bias_init={self.bias_init}, format={self.format}"
        )


class Conv1d(Conv2d):
    """Along (batch, channels, length), which it treats as a picture one pixel high."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        pad_mode: str = "same",
        padding: int = 0,
        dilation: int = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: Any = float32,
    ) -> None:
        if isinstance(weight_init, Tensor) and weight_init.ndim == 3:
            weight_init = weight_init.expand_dims(2)
        window = (1, kernel_size), (1, stride), pad_mode, (0, 0, padding, padding), (1, dilation)
        starts = has_bias, weight_init, bias_init
        super().__init__(in_channels, out_channels, *window, group, *starts, dtype=dtype)

    def construct(self, x: Any) -> Any:
        if F.rank(x) != 3:
            raise ShapeError(f"Conv1d needs (batch, channels, length), not shape {x.shape}.")
        return super().construct(x.expand_dims(2)).squeeze(2)


class Conv2dTranspose(Conv2d):
    """Back from the shape of a Conv2d's result to that of its input."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        pad_mode: str = "same",
        padding: Any = 0,
        output_padding: Any = 0,
        dilation: Any = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: Any = float32,
    ) -> None:
        window, starts = (kernel_size, stride, pad_mode, padding), (weight_init, bias_init)
        super().__init__(
            in_channels, out_channels, *window, dilation, group, has_bias, *starts, dtype=dtype
        )
        core_padding(pad_mode, output_padding)
        self.output_padding = output_padding

    def _weight_shape(self) -> tuple[int, ...]:
        return self.in_channels, self.out_channels // self.group, *self.kernel_size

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
    _shown = ("kernel_size", "stride", "pad_mode")

    def __init__(
        self, kernel_size: Any, stride: Any, pad_mode: str, padding: Any, data_format: str
    ) -> None:
        super().__init__()
        one_of("data_format", data_format, ["NCHW"])
        window = window_pair("kernel_size", kernel_size), window_pair("stride", stride)
        self._settings = *window, core_padding(pad_mode, padding)
        self.kernel_size, self.stride, self.pad_mode = kernel_size, stride, pad_mode.upper()

    def _pooled(self, pool: Function, x: Any, **options: Any) -> Any:
        if F.rank(x) == 3:  # one picture
            return pool(unwrap(x)[None], *self._settings, **options)[0]
        return pool(unwrap(x), *self._settings, **options)


class MaxPool2d(_Pool):
    """The largest pixel of each window. Its stride is 1 unless you give one."""

    def __init__(
        self,
        kernel_size: Any = 1,
        stride: Any = 1,
        pad_mode: str = "valid",
        padding: Any = 0,
        dilation: Any = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, data_format)
        gaps = window_pair("dilation", dilation)
        refuse_unless_default("MaxPool2d", dilation=(gaps, (1, 1)))
        self.return_indices = return_indices
        self.ceil_mode = ceil_mode

    def construct(self, x: Any) -> Any:
        largest = self._pooled(ops.max_pool2d, x, ceil_mode=self.ceil_mode)
        if not self.return_indices:
            return largest
        return largest, self._pooled(max_pool2d_positions, x, ceil_mode=self.ceil_mode)


class AvgPool2d(_Pool):
    """The mean of each window. Padding counts as zeros only with pad_mode='pad'."""

    def __init__(
        self,
        kernel_size: Any = 1,
        stride: Any = 1,
        pad_mode: str = "valid",
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, data_format)
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad
        self.divisor_override = divisor_override
        if divisor_override is not None:
            whole_number("divisor_override", divisor_override)
            refuse_unless_default("AvgPool2d with divisor_override", ceil_mode=(ceil_mode, False))

    def construct(self, x: Any) -> Any:
        if self.divisor_override:
            scale = math.prod(self._settings[0]) / self.divisor_override
            return self._pooled(ops.average_pool2d, x, count_padding=True) * scale
        counted = self.count_include_pad and self.pad_mode == "PAD"
        return self._pooled(ops.average_pool2d, x, ceil_mode=self.ceil_mode, count_padding=counted)


class AdaptiveAvgPool2d(Layer):
    def __init__(self, output_size: Any) -> None:
        super().__init__()
        self.output_size = output_size

    def construct(self, input: Any) -> Any:
        return F.adaptive_avg_pool2d(input, self.output_size)


__all__ = ["AdaptiveAvgPool2d", "AvgPool2d", "Conv1d", "Conv2d", "Conv2dTranspose", "MaxPool2d"]
publish(globals())
