"""Softmax, which turns scores into probabilities: take `exp` of each, and divide by the total."""

from typing import Any

from teachflow.core.autodiff import each
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops import reductions
from teachflow.ops.functions import exp
from teachflow.ops.precision import in_float32
from teachflow.ops.shapes import Shaped, checked_axis, require, same
from teachflow_kernels import softmax as kernels


def softmax(x: Any, axis: int = -1, max_gap: float | None = None) -> Tensor:
    """Scores as probabilities that add up to 1 along `axis`.

    A score more than `max_gap` below the best is raised to there, so that no probability is 0.

    out = exp(x) / Σ exp(x)
    gradient of x = out · (g − Σ g · out)
    """
    return _softmax(x, axis=axis, max_gap=max_gap)


@in_float32
def log_softmax(x: Any, axis: int = -1) -> Tensor:
    """log(softmax(x)), which stays exact where the probability itself would round to 0.

    out = x − log(Σ exp(x))
    gradient of x = g − exp(out) · Σ g
    """
    return _log_softmax(x, axis=axis)


def _shape(x: Shaped, axis: int, **attrs: Any) -> Spec:
    require("f", x)
    checked_axis(axis, len(x.shape))
    return same(x)


@in_float32
def softmax_gradient(g: Tensor, out: Tensor, x: Tensor, axis: int, **attrs: Any) -> Tensor:
    return out * (g - reductions.sum(g * out, axis, keepdims=True))


def _log_softmax_gradient(g: Tensor, out: Tensor, x: Tensor, axis: int) -> Tensor:
    return g - exp(out) * reductions.sum(g, axis, keepdims=True)


_softmax = Op("softmax", kernels.softmax, _shape, each(softmax_gradient), "exp({0}) / Σ exp({0})")
_log_softmax = Op(
    "log_softmax",
    kernels.log_softmax,
    _shape,
    each(_log_softmax_gradient),
    "{0} − log(Σ exp({0}))",
)
