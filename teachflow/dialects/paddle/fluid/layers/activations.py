"""Activations that have settings. Those without any are in `arithmetic.py`."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.initializer import Constant
from teachflow.dialects.paddle.fluid.layers.arithmetic import setting

__all__ = ["elu", "gelu", "hard_sigmoid", "hard_swish", "leaky_relu", "prelu", "relu6", "swish"]


def _activation(type: str, name: str | None, x: Variable, **settings: float) -> Variable:
    numbers: dict[str, Any] = {key: setting(value) for key, value in settings.items()}
    return Builder(type, name).op(X=x, **numbers)


def leaky_relu(x: Variable, alpha: float = 0.02, name: str | None = None) -> Variable:
    return _activation("leaky_relu", name, x, alpha=alpha)


def relu6(x: Variable, threshold: float = 6.0, name: str | None = None) -> Variable:
    return _activation("relu6", name, x, threshold=threshold)


def elu(x: Variable, alpha: float = 1.0, name: str | None = None) -> Variable:
    return _activation("elu", name, x, alpha=alpha)


def swish(x: Variable, beta: float = 1.0, name: str | None = None) -> Variable:
    return _activation("swish", name, x, beta=beta)


def hard_sigmoid(
    x: Variable, slope: float = 0.2, offset: float = 0.5, name: Any = None
) -> Variable:
    return _activation("hard_sigmoid", name, x, slope=slope, offset=offset)


def hard_swish(
    x: Variable, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0, name: Any = None
) -> Variable:
    return _activation("hard_swish", name, x, threshold=threshold, scale=scale, offset=offset)


def gelu(x: Variable, approximate: bool = False) -> Variable:
    return Builder("gelu").op(X=x, approximate=approximate)


def prelu(x: Variable, mode: str, param_attr: Any = None, name: str | None = None) -> Variable:
    """A leaky ReLU that learns its slope: one for "all", or for each "channel" or "element"."""
    layer, shape = Builder("prelu", name), checked_variables("prelu", x)[0].shape
    return layer.op(X=x, Alpha=slopes(layer, mode, shape, param_attr, x.dtype), mode=mode)


def slopes(layer: Builder, mode: str, shape: Sequence[int], attr: Any, dtype: Any) -> Variable:
    shapes = {"all": [1], "channel": [1, *shape[1:2], 1, 1], "element": [1, *shape[1:]]}
    return layer.parameter(attr, shapes[one_of("mode", mode, shapes)], dtype, Constant(0.25))
