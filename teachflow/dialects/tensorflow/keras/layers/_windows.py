"""Convolutions and pools. Their channels come last, and a sequence is a picture one pixel high."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any, ClassVar

from teachflow import ops
from teachflow.core.arguments import one_of, several, whole_number
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.keras._layer import Computing, core_call
from teachflow.dialects.tensorflow.keras._tensors import on_core
from teachflow.dialects.tensorflow.keras.layers._core import Weighted

PICTURES, SEQUENCES = "batch, height, width, channels", "batch, steps, channels"


class _Sliding(Computing):
    _takes = PICTURES

    @property
    def _rank(self) -> int:
        return self._takes.count(",") - 1

    def _set_up(self) -> None:
        for name in {
            "kernel_size",
            "pool_size",
            "strides",
            "dilation_rate",
        } & self._settings.keys():
            given = several(name, getattr(self, name), [1, self._rank])
            setattr(self, name, tuple(whole_number(name, n) for n in (given * 2)[: self._rank]))
        if "padding" in self._settings:
            kinds = ["valid", "same", "causal"][: 4 - self._rank]
            self.padding: str = one_of("padding", self.padding, kinds, any_case=True)

    def _slide(self, x: Tensor, function: Callable[..., Tensor], *settings: Any) -> Tensor:
        """Apply a core op, which wants the channels first, and pairs for its settings."""
        pairs = [(1, *value)[-2:] if isinstance(value, tuple) else value for value in settings]
        if self._rank == 1:
            return function(x.transpose(0, 2, 1)[:, :, None], *pairs)[:, :, 0].transpose(0, 2, 1)
        return function(x.transpose(0, 3, 1, 2), *pairs).transpose(0, 2, 3, 1)


class Conv2D(_Sliding, Weighted):
    filters: int
    kernel_size: Any
    strides: Any = 1
    padding: str = "valid"
    _: KW_ONLY
    dilation_rate: Any = 1
    groups: int = 1

    def build(self, input_shape: Any) -> None:
        depth = input_shape[-1] and input_shape[-1] // self.groups
        filters = whole_number("filters", self.filters)
        self.kernel = self._add("kernel", (*self.kernel_size, depth, filters))
        self._add_bias(filters)

    def call(self, inputs: Any) -> Any:
        return self._finish(on_core(self._convolve, type(self).__name__)(inputs))

    def _convolve(self, x: Tensor) -> Tensor:
        return self._filter(x, unwrap(self.kernel), self.groups)

    def _filter(self, x: Tensor, kernel: Tensor, groups: int) -> Tensor:
        filters = (kernel[None] if self._rank == 1 else kernel).transpose(3, 2, 0, 1)
        reach = (self.kernel_size[0] - 1) * self.dilation_rate[0]
        padding = [[0, 0], [reach, 0]] if self.padding == "causal" else self.padding
        return self._slide(
            x, ops.conv2d, filters, self.strides, padding, self.dilation_rate, groups
        )


class Conv1D(Conv2D):
    _takes = SEQUENCES


class Conv2DTranspose(Conv2D):
    _without = ("groups",)

    def build(self, input_shape: Any) -> None:
        self.kernel = self._add("kernel", (*self.kernel_size, self.filters, input_shape[-1]))
        self._add_bias(self.filters)

    def _convolve(self, x: Tensor) -> Tensor:
        reaches = [(size - 1) * gap + 1 for size, gap in zip(self.kernel_size, self.dilation_rate)]
        extra = [max(s - r, 0) * (self.padding == "valid") for s, r in zip(self.strides, reaches)]
        filters = unwrap(self.kernel).transpose(3, 2, 0, 1)
        settings = self.strides, self.padding, self.dilation_rate, 1, extra
        return self._slide(x, ops.conv2d_transpose, filters, *settings)


class DepthwiseConv2D(Conv2D):
    """Filters of its own for each channel."""

    kernel_size: Any
    strides: Any = 1
    padding: str = "valid"
    depth_multiplier: int = 1
    _: KW_ONLY
    depthwise_initializer: Any = "glorot_uniform"
    depthwise_regularizer: Any = None
    depthwise_constraint: Any = None
    _without = "filters", "groups", "kernel_initializer", "kernel_regularizer", "kernel_constraint"

    def build(self, input_shape: Any) -> None:
        shape = *self.kernel_size, input_shape[-1], self.depth_multiplier
        self.kernel = self._add("kernel", shape, "depthwise")
        self._add_bias(shape[2] * shape[3])

    def _convolve(self, x: Tensor) -> Tensor:
        height, width, channels, _ = self.kernel.shape
        return self._filter(x, unwrap(self.kernel).reshape(height, width, 1, -1), channels or 1)


class SeparableConv2D(DepthwiseConv2D):
    """A DepthwiseConv2D, and then a Dense on each pixel."""

    filters: int
    kernel_size: Any
    strides: Any = 1
    padding: str = "valid"
    _: KW_ONLY
    pointwise_initializer: Any = "glorot_uniform"
    pointwise_regularizer: Any = None
    pointwise_constraint: Any = None
    _without = DepthwiseConv2D._without[1:]  # type: ignore[assignment]

    def build(self, input_shape: Any) -> None:
        shape = *self.kernel_size, input_shape[-1], self.depth_multiplier
        self.kernel = self.depthwise_kernel = self._add("depthwise_kernel", shape, "depthwise")
        mixing = 1, 1, shape[2] * shape[3], self.filters
        self.pointwise_kernel = self._add("pointwise_kernel", mixing, "pointwise")
        self._add_bias(self.filters)

    def _convolve(self, x: Tensor) -> Tensor:
        return super()._convolve(x) @ unwrap(self.pointwise_kernel)[0, 0]


class MaxPooling2D(_Sliding):
    pool_size: Any = 2
    strides: Any = None
    padding: str = "valid"
    _pool: ClassVar[Any] = ops.max_pool2d

    def _set_up(self) -> None:
        self.strides = self.strides or self.pool_size
        super()._set_up()

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        return self._slide(inputs, type(self)._pool, self.pool_size, self.strides, self.padding)


class GlobalMaxPooling2D(_Sliding):
    _: KW_ONLY
    keepdims: bool = False
    _pool: ClassVar[Any] = ops.max

    @core_call
    def call(self, inputs: Tensor) -> Any:
        return type(self)._pool(inputs, (1, 2)[: self._rank], self.keepdims)


class MaxPooling1D(MaxPooling2D):
    _takes = SEQUENCES


class AveragePooling2D(MaxPooling2D):
    _pool = ops.average_pool2d


class AveragePooling1D(AveragePooling2D):
    _takes = SEQUENCES


class GlobalMaxPooling1D(GlobalMaxPooling2D):
    _takes = SEQUENCES


class GlobalAveragePooling2D(GlobalMaxPooling2D):
    _pool = ops.mean


class GlobalAveragePooling1D(GlobalAveragePooling2D):
    _takes = SEQUENCES

    @core_call
    def call(self, inputs: Tensor, mask: Any = None) -> Any:
        if mask is None:
            return ops.mean(inputs, 1, self.keepdims)
        real = mask.astype(inputs.dtype)[..., None]
        return ops.sum(inputs * real, 1, self.keepdims) / ops.sum(real, 1, self.keepdims)


Convolution1D, Convolution2D = Conv1D, Conv2D
MaxPool1D, MaxPool2D = MaxPooling1D, MaxPooling2D
AvgPool1D, AvgPool2D = AveragePooling1D, AveragePooling2D
GlobalMaxPool1D, GlobalMaxPool2D = GlobalMaxPooling1D, GlobalMaxPooling2D
GlobalAvgPool1D, GlobalAvgPool2D = GlobalAveragePooling1D, GlobalAveragePooling2D
