"""Layers that bring numbers to mean 0 and variance 1."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.keras._batches import batches_to_adapt
from teachflow.dialects.tensorflow.keras._layer import core_call
from teachflow.dialects.tensorflow.keras._tensors import EPSILON
from teachflow.dialects.tensorflow.keras.layers._core import Elementwise
from teachflow.ops.shapes import checked_axes


class LayerNormalization(Elementwise):
    axis: Any = -1
    epsilon: float = 0.001
    center: bool = True
    scale: bool = True
    beta_initializer: Any = "zeros"
    gamma_initializer: Any = "ones"
    beta_regularizer: Any = None
    gamma_regularizer: Any = None
    beta_constraint: Any = None
    gamma_constraint: Any = None

    def build(self, input_shape: Any) -> None:
        self._axes = _axes(self.axis, len(input_shape))
        self._sizes = [input_shape[axis] for axis in self._axes]
        self.gamma = self._add("gamma", self._sizes) if self.scale else None
        self.beta = self._add("beta", self._sizes) if self.center else None

    def _scale_and_offset(self) -> tuple[Tensor, Tensor]:
        pairs = (self.gamma, 1), (self.beta, 0)
        a, b = (ops.fill(self._sizes, n, self.dtype) if w is None else unwrap(w) for w, n in pairs)
        return a, b

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        if self._axes != tuple(range(self._axes[0], inputs.ndim)):
            raise UsageError("teachflow's LayerNormalization takes only the last axes.")
        return ops.layer_norm(inputs, *self._scale_and_offset(), self._axes[0], self.epsilon)


class BatchNormalization(LayerNormalization):
    """A frozen one uses its moving averages, even in training."""

    axis: Any = -1
    momentum: float = 0.99
    epsilon: float = 0.001
    _: KW_ONLY
    moving_mean_initializer: Any = "zeros"
    moving_variance_initializer: Any = "ones"

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self.moving_mean = self._add("moving_mean", self._sizes, trainable=False)
        self.moving_variance = self._add("moving_variance", self._sizes, trainable=False)

    @core_call
    def call(self, inputs: Tensor, training: Any = None, mask: Any = None) -> Tensor:
        trains, running = (
            bool(training) and self.trainable,
            (self.moving_mean, self.moving_variance),
        )
        if trains and mask is not None:
            raise UsageError("teachflow's BatchNormalization cannot train on masked steps.")
        settings = trains, self.momentum, self.epsilon, self._axes[0]
        operands: Any = inputs, *self._scale_and_offset(), *map(unwrap, running), *settings
        result = ops.batch_norm(*operands)
        for weight, new in zip(running, result[1:3] if trains else ()):
            weight._cell.bind(new)
        return result.out


class Normalization(Elementwise):
    """By the mean and variance that it is given, or that `adapt` finds in the data."""

    axis: Any = -1
    mean: Any = None
    variance: Any = None
    invert: bool = False

    def build(self, input_shape: Any) -> None:
        self._axes = _axes(self.axis, len(input_shape))
        self._spread = [n if axis in self._axes else 1 for axis, n in enumerate(input_shape)]
        sizes = [input_shape[axis] for axis in self._axes]
        if vars(self)["mean"] is None:
            self.adapt_mean = self.add_weight("mean", sizes, "zeros", trainable=False)
            self.adapt_variance = self.add_weight("variance", sizes, "ones", trainable=False)
            self.count = self.add_weight("count", (), "zeros", "int64", trainable=False)

    def adapt(self, data: Any) -> None:
        count, total, squares, origin = 0, 0, 0, None
        for batch in batches_to_adapt(data):
            x = np.asarray(batch, "float64")
            self.build(x.shape)
            others = tuple(axis for axis in range(x.ndim) if axis not in self._axes)
            origin = x.mean(others, keepdims=True) if origin is None else origin  # for precision
            count += x.size // origin.size
            total, squares = (
                total + (x - origin).sum(others),
                squares + ((x - origin) ** 2).sum(others),
            )
        if origin is None or vars(self)["mean"] is not None:
            raise UsageError("adapt needs data, and a layer that was given no mean.")
        self.adapt_mean.assign(origin.reshape(np.shape(total)) + total / count)
        self.adapt_variance.assign(np.maximum(squares / count - (total / count) ** 2, 0))

    def _statistic(self, name: str) -> Tensor:
        given = vars(self)[name]
        x = unwrap(getattr(self, f"adapt_{name}") if given is None else given, self.dtype)
        return (
            x.reshape(self._spread) if x.ndim and self._axes else x.reshape([1] * len(self._spread))
        )

    def __getattribute__(self, name: str) -> Any:
        is_statistic = name in ("mean", "variance") and self.built
        return wrap(self._statistic(name)) if is_statistic else super().__getattribute__(name)

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        mean, spread = self._statistic("mean"), ops.sqrt(self._statistic("variance"))
        spread = ops.maximum(spread, EPSILON)
        return inputs * spread + mean if self.invert else (inputs - mean) / spread


def _axes(axis: Any, rank: int) -> tuple[int, ...]:
    listed = () if axis is None else (axis,) if isinstance(axis, int) else tuple(axis)
    return tuple(sorted(checked_axes(listed, rank)))
