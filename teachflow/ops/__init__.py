"""What can be computed? Every op, by name: `ops.mean(x)`, `ops.tanh(x)`.

One file holds each family. An op there is a shape rule and a gradient, and names its kernel.
In a notebook, `ops.tanh??` shows an op's maths. There `out` is the output, and `g` its gradient.
Read `arithmetic.py` next.
"""

import inspect
from typing import TYPE_CHECKING

from teachflow.core import habits, methods
from teachflow.core.errors import UnsupportedName, suggestion
from teachflow.ops import composites, functions, indexing, reductions
from teachflow.ops import numpy_functions as _numpy_functions  # noqa: F401  (it fills a table)
from teachflow.ops import patches as _patches  # noqa: F401  (`backward` looks them up by name)
from teachflow.ops import updates as _updates  # noqa: F401  (variables look up `assign` by name)
from teachflow.ops.arithmetic import (
    add,
    clip,
    divide,
    equal,
    floor_divide,
    greater,
    greater_equal,
    leaky_relu,
    less,
    less_equal,
    logical_and,
    logical_or,
    maximum,
    minimum,
    multiply,
    not_equal,
    power,
    remainder,
    subtract,
    where,
)
from teachflow.ops.attending import attention
from teachflow.ops.classes import accuracy, one_hot, top_k
from teachflow.ops.collectives import all_reduce, broadcast
from teachflow.ops.composites import gelu, logsumexp, stack, swapaxes
from teachflow.ops.convolution import conv2d, conv2d_transpose
from teachflow.ops.creation import fill, normal, ones_like, shape_of, uniform, zeros_like
from teachflow.ops.dynamic import arange
from teachflow.ops.functions import (
    abs,
    cast,
    ceil,
    copy,
    cos,
    exp,
    floor,
    identity,
    log,
    logical_not,
    negative,
    relu,
    sigmoid,
    sign,
    sin,
    sqrt,
    square,
    stop_gradient,
    tanh,
)
from teachflow.ops.indexing import take
from teachflow.ops.losses import cross_entropy, sigmoid_cross_entropy, softmax_with_cross_entropy
from teachflow.ops.masks import dropout
from teachflow.ops.matrices import matmul, matrix_transpose
from teachflow.ops.normalization import batch_norm, layer_norm
from teachflow.ops.norms import cosine_similarity, norm
from teachflow.ops.ordering import argsort, sort
from teachflow.ops.padding import pad, tril, triu
from teachflow.ops.pooling import average_pool2d, max_pool2d
from teachflow.ops.probabilities import log_softmax, softmax
from teachflow.ops.quantization import fake_quantize
from teachflow.ops.rearranging import concat, expand_dims, reshape, split, squeeze, transpose
from teachflow.ops.recurrent import gru, lstm
from teachflow.ops.reductions import argmax, argmin, cumsum, max, mean, min, sum
from teachflow.ops.sequences import sequence_conv, sequence_pool, sequence_softmax
from teachflow.ops.subscripts import einsum
from teachflow.ops.taps import tap

__all__ = [
    "abs", "accuracy", "add", "all_reduce", "arange", "argmax", "argmin", "argsort", "attention",
    "average_pool2d", "batch_norm", "broadcast", "cast", "ceil", "clip", "concat", "conv2d",
    "conv2d_transpose", "copy", "cos", "cosine_similarity", "cross_entropy", "cumsum", "divide",
    "dropout", "einsum", "equal", "exp", "expand_dims", "fake_quantize", "fill", "floor",
    "floor_divide", "gelu", "greater", "greater_equal", "gru", "identity", "layer_norm",
    "leaky_relu", "less", "less_equal", "log", "log_softmax", "logical_and", "logical_not",
    "logical_or", "logsumexp", "lstm", "matmul", "matrix_transpose", "max", "max_pool2d", "maximum",
    "mean", "min", "minimum", "multiply", "negative", "norm", "normal", "not_equal", "one_hot",
    "ones_like", "pad", "power", "relu", "remainder", "reshape", "sequence_conv", "sequence_pool",
    "sequence_softmax", "shape_of", "sigmoid", "sigmoid_cross_entropy", "sign", "sin", "softmax",
    "softmax_with_cross_entropy", "sort", "split", "sqrt", "square", "squeeze", "stack",
    "stop_gradient", "subtract", "sum", "swapaxes", "take", "tanh", "tap", "top_k", "transpose",
    "tril", "triu", "uniform", "where", "zeros_like",
]  # fmt: skip

for _name in __all__:
    if inspect.isfunction(globals()[_name]):
        globals()[_name] = habits.refusing_habits(globals()[_name])

# What a tensor's methods call.
vars(methods.ops).update(
    {name: globals()[name] for name in __all__},
    index=indexing.index,
    prod=reductions.prod,
    rounded=functions.rounded,
    standard_deviation=composites.standard_deviation,
    variance=composites.variance,
)

if not TYPE_CHECKING:  # mypy would take it for a promise that every name exists

    def __getattr__(name: str) -> object:
        fix = habits.OPS.get(name) or suggestion(name, __all__)
        raise UnsupportedName(f"There is no op {name!r}.", fix)
