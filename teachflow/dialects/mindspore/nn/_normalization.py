"""Layers that standardize each channel, or each sample."""

from dataclasses import InitVar
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError, UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import promoted, unwrap
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.nn._layer import Layer, weights
from teachflow.dialects.mindspore.ops._layers import normalized


class _BatchNorm(Layer):
    _shown = "num_features eps momentum gamma beta moving_mean moving_variance"

    num_features: int
    eps: float = 1e-5
    momentum: float = 0.9
    affine: bool = True
    gamma_init: InitVar[Any] = "ones"
    beta_init: InitVar[Any] = "zeros"
    moving_mean_init: InitVar[Any] = "zeros"
    moving_var_init: InitVar[Any] = "ones"
    use_batch_statistics: bool | None = None
    data_format: str = "NCHW"
    dtype: Any = float32

    def __post_init__(self, gamma: Any, beta: Any, mean: Any, variance: Any) -> None:
        one_of("data_format", self.data_format, ["NCHW"])
        if not 0 <= self.momentum <= 1:
            raise UsageError(f"momentum is the old statistic's fraction, so not {self.momentum}.")
        shape = (whole_number("num_features", self.num_features),)
        self.moving_mean, self.moving_variance, self.gamma, self.beta = (
            weights(start, shape, self.dtype) for start in (mean, variance, gamma, beta)
        )
        self.moving_mean.name, self.moving_variance.name = "mean", "variance"  # until it is a part
        self.moving_mean.requires_grad = self.moving_variance.requires_grad = False
        self.gamma.requires_grad = self.beta.requires_grad = self.affine

    def construct(self, x: Any) -> Any:
        if unwrap(x).ndim not in self._ranks:
            raise ShapeError(
                f"{type(self).__name__} cannot take shape {x.shape}.",
                "BatchNorm1d takes (batch, channels) and BatchNorm2d (batch, channels, h, w).",
            )
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        parts = self.gamma, self.beta, self.moving_mean, self.moving_variance
        return normalized(x, *parts, training, momentum=self.momentum, epsilon=self.eps).out


class BatchNorm1d(_BatchNorm):
    """For (batch, channels) or (batch, channels, length)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Training uses the batch's statistics and keeps moving averages, which testing then uses."""

    _ranks = (4,)


class LayerNorm(Layer):
    """Each sample standardized over the axes from `begin_norm_axis` on, then scaled and shifted."""

    _shown = "normalized_shape begin_norm_axis begin_params_axis gamma beta"

    normalized_shape: Any
    begin_norm_axis: int = -1
    begin_params_axis: int = -1
    gamma_init: InitVar[Any] = "ones"
    beta_init: InitVar[Any] = "zeros"
    epsilon: float = 1e-7
    dtype: Any = float32

    def __post_init__(self, gamma: Any, beta: Any) -> None:
        if not isinstance(shape := self.normalized_shape, tuple | list):
            raise UsageError("normalized_shape is a tuple.", f"Write ({shape},).")
        self.gamma, self.beta = (weights(start, (*shape,), self.dtype) for start in (gamma, beta))

    def construct(self, input_x: Any) -> Any:
        x, gamma, beta = promoted(input_x, self.gamma, self.beta)
        if x.shape[self.begin_params_axis :] != gamma.shape:
            raise ShapeError(
                f"From axis {self.begin_params_axis} on, {x.shape} is not {gamma.shape}.",
                "Make normalized_shape the last sizes of the input.",
            )
        return ops.layer_norm(x, gamma, beta, self.begin_norm_axis, self.epsilon)


__all__ = ["BatchNorm1d", "BatchNorm2d", "LayerNorm"]
publish(globals())
