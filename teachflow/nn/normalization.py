"""Layers that standardize each channel, or each sample, and then learn a scale and an offset."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.errors import shape_text
from teachflow.core.tensor import Tensor
from teachflow.nn import init
from teachflow.nn.layer import Layer, zeros
from teachflow.ops.layers import count_batch
from teachflow.ops.shapes import differ


class _Norm(Layer):
    def _make_parameters(self, shape: Sequence[int], weight: bool, bias: bool, dtype: Any) -> None:
        self.weight = zeros(shape, dtype) if weight else None
        self.bias = zeros(shape, dtype) if weight and bias else None

    def reset_parameters(self) -> None:
        for name, variable in self._own_weights():
            init.constant_(variable, 1 if name in ("weight", "running_var") else 0)


class _BatchNorm(_Norm):
    _layouts: Mapping[int, str]  # by the number of axes
    running_mean: Any
    running_var: Any
    num_batches_tracked: Any

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        *,
        dtype: Any = None,
        bias: bool = True,
    ) -> None:
        self.num_features = whole_number("num_features", num_features)
        self.eps, self.momentum = non_negative("eps", eps), momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self._make_parameters([num_features], affine, bias, dtype)
        blank = np.zeros(num_features, dtype or "float32")
        buffers = {"running_mean": blank, "running_var": blank, "num_batches_tracked": np.int64(0)}
        for name, value in buffers.items():
            self.register_buffer(name, value if track_running_stats else None)
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        self._check(input)
        shape = [self.num_features]
        scale = ops.fill(shape, 1, input.dtype) if self.weight is None else self.weight
        offset = ops.fill(shape, 0, input.dtype) if self.bias is None else self.bias
        if not self.track_running_stats:  # then testing uses the batch's statistics too
            others, column = (0, *range(2, input.ndim)), [-1] + [1] * (input.ndim - 2)
            spread = ops.sqrt(input.var(others, keepdims=True) + self.eps)
            standard = (input - input.mean(others, keepdims=True)) / spread
            return standard * scale.reshape(column) + offset.reshape(column)
        running = self.running_mean, self.running_var
        if not self.training:
            return ops.batch_norm(input, scale, offset, *running, False, epsilon=self.eps).out
        count = count_batch(self.num_batches_tracked, training=True)
        new = 1 / count.astype(input.dtype) if self.momentum is None else self.momentum
        done = ops.batch_norm(
            input, scale, offset, *running, True, 1 - new, self.eps, unbiased=True
        )
        self.running_mean, self.running_var = done.running_mean, done.running_variance
        self.num_batches_tracked = count
        return done.out

    def _check(self, x: Tensor) -> None:
        given, layouts = shape_text(x.shape), " or ".join(self._layouts.values())
        if x.ndim not in self._layouts:
            fix = "BatchNorm1d is for rows and sequences, and BatchNorm2d for pictures."
            raise self._misfit(x, f"it takes {layouts}, but the input is {given}.", fix)
        if differ(x.shape[1], self.num_features):
            problem = f"num_features is {self.num_features}, but the input is {given}."
            raise self._misfit(x, problem, "Make num_features the size of axis 1.", axis=1)
        if (self.training or not self.track_running_stats) and {x.shape[0], *x.shape[2:]} == {1}:
            raise self._misfit(
                x,
                "one value for each channel has no variance to train with.",
                "To predict, call model.eval() first. In training, drop a last batch of one.",
                axis=0,
            )

    def extra_repr(self) -> str:
        return (
            f"{self.num_features}, eps={self.eps}, momentum={self.momentum}, affine={self.affine}, "
            f"bias={self.bias is not None}, track_running_stats={self.track_running_stats}"
        )


class BatchNorm1d(_BatchNorm):
    """Batch norm for (batch, channels) or (batch, channels, length)."""

    _layouts: Mapping[int, str] = {2: "[batch, channels]", 3: "[batch, channels, length]"}


class BatchNorm2d(_BatchNorm):
    """Training uses the batch's statistics and keeps running averages, which testing then uses.

    `momentum` is the fraction that a new batch has in an average. With None, all count alike.
    """

    _layouts: Mapping[int, str] = {4: "[batch, channels, height, width]"}


class LayerNorm(_Norm):
    """Each sample standardized over the last axes, whose sizes are `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: Any,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        *,
        dtype: Any = None,
    ) -> None:
        sizes = normalized_shape if np.ndim(normalized_shape) else [normalized_shape]
        self.normalized_shape = tuple(whole_number("normalized_shape", size) for size in sizes)
        self.eps, self.elementwise_affine = non_negative("eps", eps), elementwise_affine
        self._make_parameters(self.normalized_shape, elementwise_affine, bias, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        shape = self.normalized_shape
        if input.ndim < len(shape) or any(map(differ, input.shape[::-1], shape[::-1])):
            problem = f"normalized_shape is {shape}, but the input is {shape_text(input.shape)}."
            raise self._misfit(input, problem, "Make it the last sizes of the input.", axis=-1)
        return ops.layer_norm(input, self.weight, self.bias, -len(shape), self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.normalized_shape}, eps={self.eps}, "
            f"elementwise_affine={self.elementwise_affine}, bias={self.bias is not None}"
        )
