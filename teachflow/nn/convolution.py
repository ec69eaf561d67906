"""Layers that slide filters over a picture or a sequence."""

import math
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, refuse_unless_default, whole_number
from teachflow.core.errors import UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.nn.layer import zeros
from teachflow.nn.windows import Sliding
from teachflow.ops.shapes import differ

_PADDING_MODES = {"zeros": "", "reflect": "reflect", "replicate": "edge", "circular": "wrap"}


class _Convolution(Sliding):
    output_padding: tuple[int, ...] = ()

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        *,
        dtype: Any = None,
    ) -> None:
        self.in_channels, self.out_channels = in_channels, out_channels
        self.groups = checked_groups(in_channels, out_channels, groups)
        self.kernel_size = self._for_each_axis("kernel_size", kernel_size)
        self.stride = self._for_each_axis("stride", stride)
        self.dilation = self._for_each_axis("dilation", dilation)
        self.padding_mode = one_of("padding_mode", padding_mode, _PADDING_MODES)
        if isinstance(padding, str):
            self.padding = one_of("padding", padding, ["same", "valid"])
        else:
            self.padding = self._for_each_axis("padding", padding, least=0)
        if padding == "same" and max(self.stride) > 1:
            raise UsageError("padding='same' needs a stride of 1.", "Give the padding in pixels.")
        self.weight = zeros((*self._channels_of_weight(), *self.kernel_size), dtype)
        self.bias = zeros((out_channels,), dtype) if bias else None
        self.reset_parameters()

    def _channels_of_weight(self) -> tuple[int, int]:
        return self.out_channels, self.in_channels // self.groups

    def reset_parameters(self) -> None:
        self._start_evenly(self._channels_of_weight()[1] * math.prod(self.kernel_size))

    def forward(self, input: Tensor) -> Tensor:
        self._check_axes(input)
        axis = -1 - len(self._axes)
        if differ(input.shape[axis], self.in_channels):
            fix = f"It takes [batch, channels, {', '.join(self._axes)}]."
            if input.ndim == len(self._axes) + 1 and self.in_channels == 1:
                fix += " To add an axis for one channel, write x[:, None]."
            elif input.shape[-1] == self.in_channels:
                fix += " If the channels are last, move them with transpose."
            raise self._misfit(
                input,
                f"in_channels is {self.in_channels}, but the input {shape_text(input.shape)} has "
                f"{input.shape[axis]} channels.",
                fix,
                axis,
            )
        steps = self._pair("stride", self.stride), self._pair("dilation", self.dilation)
        out = self._on_pictures(input, self._convolved, *steps)
        if self.bias is None:
            return out
        return out + ops.reshape(self.bias, [-1] + [1] * len(self._axes))

    def _convolved(self, x: Tensor, stride: Any, dilation: Any) -> Tensor:
        filters = self.weight if len(self._axes) == 2 else ops.expand_dims(self.weight, 2)
        if self.padding == "same":
            sizes = self._pair("kernel_size", self.kernel_size)
            totals = [(size - 1) * gap for size, gap in zip(sizes, dilation)]
        else:
            amounts = self._pair("padding", 0 if self.padding == "valid" else self.padding, least=0)
            totals = [2 * amount for amount in amounts]
        padding: Any = [(total // 2, total - total // 2) for total in totals]
        if mode := _PADDING_MODES[self.padding_mode]:
            x, padding = ops.pad(x, [(0, 0), (0, 0), *padding], mode), 0
        return ops.conv2d(x, filters, stride, padding, dilation, self.groups)

    def extra_repr(self) -> str:
        is_unusual = {
            f"padding={self.padding}": any(self.padding),
            f"dilation={self.dilation}": max(self.dilation) > 1,
            f"output_padding={self.output_padding}": any(self.output_padding),
            f"groups={self.groups}": self.groups > 1,
            "bias=False": self.bias is None,
            f"padding_mode={self.padding_mode}": self.padding_mode != "zeros",
        }
        sizes = f"{self.in_channels}, {self.out_channels}, kernel_size={self.kernel_size}"
        return ", ".join([sizes, f"stride={self.stride}", *filter(is_unusual.get, is_unusual)])


class Conv2d(_Convolution):
    """On (batch, channels, height, width). The weight is (out, in / groups, height, width)."""


class Conv1d(_Convolution):
    """On (batch, channels, length). The weight is (out, in / groups, length)."""

    _axes = ("length",)


class ConvTranspose2d(_Convolution):
    """Back from the shape of a Conv2d's result to that of its input, with the same weight."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Any = 1,
        padding_mode: str = "zeros",
        *,
        dtype: Any = None,
    ) -> None:
        refuse_unless_default("ConvTranspose2d", padding_mode=(padding_mode, "zeros"))
        window = kernel_size, stride, self._for_each_axis("padding", padding, least=0), dilation
        super().__init__(in_channels, out_channels, *window, groups, bias, dtype=dtype)
        self.output_padding = self._for_each_axis("output_padding", output_padding, least=0)

    def _channels_of_weight(self) -> tuple[int, int]:
        return self.in_channels, self.out_channels // self.groups

    def _convolved(self, x: Tensor, stride: Any, dilation: Any) -> Tensor:
        settings: Any = stride, self.padding, dilation, self.groups, self.output_padding
        return ops.conv2d_transpose(x, self.weight, *settings)


def checked_groups(in_channels: int, out_channels: int, groups: int) -> int:
    counts = whole_number("in_channels", in_channels), whole_number("out_channels", out_channels)
    if any(count % whole_number("groups", groups) for count in counts):
        raise UsageError(f"{in_channels} and {out_channels} channels make no {groups} groups.")
    return groups
