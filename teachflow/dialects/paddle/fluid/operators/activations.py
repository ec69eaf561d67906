"""Fluid's activations that have settings, or that take more than one core op."""

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.table import translates
from teachflow.ops import composites


@translates("leaky_relu", row_wise=True)
def _leaky_relu(X: Tensor, alpha: float = 0.02) -> Tensor:
    return ops.leaky_relu(X, alpha)


@translates("prelu", row_wise=True)
def _prelu(X: Tensor, Alpha: Tensor, mode: str = "all") -> Tensor:
    slopes = Alpha.reshape(-1, *[1] * (X.ndim - 2)) if mode == "channel" else Alpha
    return ops.where(X > 0, X, slopes * X)


@translates("relu6", row_wise=True)
def _relu6(X: Tensor, threshold: float = 6.0) -> Tensor:
    return ops.clip(X, 0, threshold)


@translates("elu", row_wise=True)
def _elu(X: Tensor, alpha: float = 1.0) -> Tensor:
    return composites.elu(X, alpha)


@translates("gelu", row_wise=True)
def _gelu(X: Tensor, approximate: bool = False) -> Tensor:
    return ops.gelu(X, approximate)


@translates("swish", row_wise=True)
def _swish(X: Tensor, beta: float = 1.0) -> Tensor:
    return X * ops.sigmoid(beta * X)


@translates("hard_sigmoid", row_wise=True)
def _hard_sigmoid(X: Tensor, slope: float = 0.2, offset: float = 0.5) -> Tensor:
    return ops.clip(slope * X + offset, 0, 1)


@translates("hard_swish", row_wise=True)
def _hard_swish(
    X: Tensor, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0
) -> Tensor:
    return X * ops.clip(X + offset, 0, threshold) / scale


translates("softplus", row_wise=True)(lambda X: composites.softplus(X))
translates("softsign", row_wise=True)(lambda X: X / (1 + abs(X)))
