"""Layers that rescale each sample by its own numbers. Batch norm is in `training_modes.py`."""

from typing import Any

from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.initializer import Constant
from teachflow.dialects.paddle.fluid.operators.arithmetic import size_of

__all__ = ["instance_norm", "l2_normalize", "layer_norm", "lrn"]


def scale_and_bias(layer: Builder, size: int, dtype: Any, scale: Any, bias: Any) -> dict[str, Any]:
    """The two parameters by their slots, from their ParamAttr. False leaves one out."""
    return {
        "Scale": None if scale is False else layer.parameter(scale, [size], dtype, Constant(1.0)),
        "Bias": None if bias is False else layer.parameter(bias, [size], dtype, is_bias=True),
    }


def layer_norm(
    input: Variable, scale: bool = True, shift: bool = True, begin_norm_axis: int = 1,
    epsilon: float = 1e-5, param_attr: Any = None, bias_attr: Any = None, act: str | None = None,
    name: str | None = None,
) -> Variable:  # fmt: skip
    """Standardize the axes from `begin_norm_axis` on, taken together."""
    layer, [x] = Builder("layer_norm", name), checked_variables("layer_norm", input)
    size = size_of(x._cell.shape[begin_norm_axis:])
    weights = scale_and_bias(layer, size, x.dtype, scale and param_attr, shift and bias_attr)
    out = layer.op(X=x, begin_norm_axis=begin_norm_axis, epsilon=epsilon, **weights)
    return layer.activate(out, act)


def instance_norm(
    input: Variable, epsilon: float = 1e-5, param_attr: Any = None, bias_attr: Any = None,
    name: str | None = None,
) -> Variable:  # fmt: skip
    """Standardize each channel of each picture."""
    layer, [x] = Builder("instance_norm", name), checked_variables("instance_norm", input)
    weights = scale_and_bias(layer, x.shape[1], x.dtype, param_attr, bias_attr)
    return layer.op(X=x, epsilon=epsilon, **weights)


def lrn(
    input: Variable, n: int = 5, k: float = 1.0, alpha: float = 1e-4, beta: float = 0.75,
    name: str | None = None, data_format: str = "NCHW",
) -> Variable:  # fmt: skip
    """input / (k + alpha · Σ input²) ^ beta, summed over n nearby channels."""
    return Builder("lrn", name).op(
        X=input, n=n, k=k, alpha=alpha, beta=beta, data_format=data_format
    )


def l2_normalize(x: Variable, axis: int, epsilon: float = 1e-12, name: Any = None) -> Variable:
    """The vectors along `axis`, brought to length 1."""
    return Builder("l2_normalize", name).op("norm", X=x, axis=axis, epsilon=epsilon)
