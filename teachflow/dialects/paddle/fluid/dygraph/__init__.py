"""Fluid's imperative mode: the same layers, computed at once, with `backward()` for gradients."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.dygraph import (
    base,
    checkpoint,
    learning_rate_scheduler,
    nn,
    parallel,
)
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
from teachflow.dialects.paddle.fluid.dygraph.learning_rate_scheduler import (
    CosineDecay,
    ExponentialDecay,
    InverseTimeDecay,
    NaturalExpDecay,
    NoamDecay,
    PiecewiseDecay,
    PolynomialDecay,
)
from teachflow.dialects.paddle.fluid.dygraph.nn import (
    BatchNorm,
    Conv2D,
    Conv2DTranspose,
    Dropout,
    Embedding,
    GRUUnit,
    InstanceNorm,
    LayerNorm,
    Linear,
    Pool2D,
    PRelu,
)
from teachflow.dialects.paddle.fluid.dygraph.parallel import (
    DataParallel,
    ParallelEnv,
    prepare_context,
)

__all__ = [
    "BatchNorm", "Conv2D", "Conv2DTranspose", "CosineDecay", "DataParallel", "Dropout", "Embedding",
    "ExponentialDecay", "GRUUnit", "InstanceNorm", "InverseTimeDecay", "Layer", "LayerList",
    "LayerNorm", "Linear", "NaturalExpDecay", "NoamDecay", "PRelu", "ParallelEnv", "PiecewiseDecay",
    "PolynomialDecay", "Pool2D", "Sequential", "base", "checkpoint", "disable_dygraph",
    "enable_dygraph", "enabled", "guard", "learning_rate_scheduler", "load_dygraph", "nn",
    "no_grad", "parallel", "prepare_context", "save_dygraph", "to_variable",
]  # fmt: skip
publish(globals())
