"""The fully connected layer: every output is a weighted sum of every input."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators.arithmetic import size_of
from teachflow.ops.shapes import require

__all__ = ["fc"]


def fc(
    input: Variable | Sequence[Variable],
    size: int,
    num_flatten_dims: int = 1,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Variable:
    """act(input @ weight + bias), with each sample flattened. Each input has its own weight."""
    layer, inputs = Builder("fc", name), checked_variables("fc", input)
    attrs = param_attr if isinstance(param_attr, list | tuple) else [param_attr] * len(inputs)
    if len(attrs) != len(inputs):
        raise UsageError(f"fc has {len(inputs)} inputs, but {len(attrs)} param_attr.")
    products = []
    for x, attr in zip(inputs, attrs):
        require("f", x._cell)
        kept = num_flatten_dims % len(x.shape) if num_flatten_dims < 0 else num_flatten_dims
        weight = layer.parameter(attr, [size_of(x._cell.shape[kept:]), size], x.dtype)
        products.append(layer.op("mul", X=x, Y=weight, x_num_col_dims=kept, y_num_col_dims=1))
    total = products[0] if len(products) == 1 else layer.op("sum", X=products)
    return layer.activate(layer.add_bias(total, bias_attr, axis=kept), act)
