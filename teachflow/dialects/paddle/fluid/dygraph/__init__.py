"""Fluid's imperative mode: the same layers, computed at once, with `backward()` for gradients."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.dygraph import base, checkpoint, nn
from teachflow.dialects.paddle.fluid.dygraph.base import (
    disable_dygraph,
    enable_dygraph,
    enabled,
    guard,
    no_grad,
    to_variable,
)
from teachflow.dialects.paddle.fluid.dygraph.checkpoint import load_dygraph, save_dygraph
from teachflow.dialects.paddle.fluid.dygraph.layers import Layer, LayerList, Sequential
from teachflow.dialects.paddle.fluid.dygraph.nn import (
    BatchNorm,
    Conv2D,
    Dropout,
    Embedding,
    Linear,
    Pool2D,
)

__all__ = [
    "BatchNorm", "Conv2D", "Dropout", "Embedding", "Layer", "LayerList", "Linear", "Pool2D",
    "Sequential", "base", "checkpoint", "disable_dygraph", "enable_dygraph", "enabled", "guard",
    "load_dygraph", "nn", "no_grad", "save_dygraph", "to_variable",
]  # fmt: skip
publish(globals())
