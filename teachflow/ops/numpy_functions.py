"""The op that each NumPy function stands for, when it is given a value that is differentiated."""

from typing import Any

import numpy as np

from teachflow.core.conversions import NUMPY_FUNCTIONS
from teachflow.core.errors import ShapeError
from teachflow.ops import arithmetic, composites, functions, matrices, rearranging, reductions
from teachflow.ops.functions import exp, log
from teachflow.ops.norms import norm
from teachflow.ops.ordering import sort
from teachflow.ops.padding import pad, tril, triu
from teachflow.ops.subscripts import einsum


def _unary(op: Any) -> Any:
    return lambda x: op(x)


def _binary(op: Any) -> Any:
    return lambda x1, x2: op(x1, x2)


def _reduction(op: Any) -> Any:
    return lambda a, axis=None, *, keepdims=False: op(a, axis, keepdims)


def _dot(a: Any, b: Any) -> Any:
    if np.ndim(b) > 2:
        raise ShapeError("np.dot of a stack of matrices has no op.", "Use @ or ops.einsum.")
    return matrices.matmul(a, b) if np.ndim(a) and np.ndim(b) else arithmetic.multiply(a, b)


for name in ("abs", "negative", "square", "sqrt", "exp", "log", "sin", "cos", "tanh"):
    NUMPY_FUNCTIONS[getattr(np, name)] = _unary(getattr(functions, name))
for name in ("add", "subtract", "multiply", "divide", "power", "remainder", "maximum", "minimum"):
    NUMPY_FUNCTIONS[getattr(np, name)] = _binary(getattr(arithmetic, name))
for name in ("sum", "mean", "prod", "max", "min"):
    NUMPY_FUNCTIONS[getattr(np, name)] = _reduction(getattr(reductions, name))

NUMPY_FUNCTIONS.update(
    {
        np.log2: lambda x: log(x) / np.log(2),
        np.log10: lambda x: log(x) / np.log(10),
        np.exp2: lambda x: exp(x * np.log(2)),
        np.amax: _reduction(reductions.max),
        np.amin: _reduction(reductions.min),
        np.var: _reduction(composites.variance),
        np.std: _reduction(composites.standard_deviation),
        np.linalg.norm: lambda x, *, axis=None, keepdims=False: norm(x, axis, keepdims),
        np.matmul: _binary(matrices.matmul),
        np.dot: _dot,
        np.clip: lambda a, a_min, a_max: arithmetic.clip(a, a_min, a_max),
        np.where: lambda condition, x, y: arithmetic.where(condition, x, y),
        np.concatenate: lambda arrays, axis=0: rearranging.concat(arrays, axis),
        np.stack: lambda arrays, axis=0: composites.stack(arrays, axis),
        np.reshape: lambda a, shape: rearranging.reshape(a, np.atleast_1d(shape).tolist()),
        np.ravel: lambda a: rearranging.reshape(a, [-1]),
        np.transpose: lambda a, axes=None: rearranging.transpose(a, axes),
        np.swapaxes: lambda a, axis1, axis2: composites.swapaxes(a, axis1, axis2),
        np.squeeze: lambda a, axis=None: rearranging.squeeze(a, axis),
        np.cumsum: lambda a, axis=None: reductions.cumsum(a, axis),
        np.sort: lambda a, axis=-1: sort(a, axis),
        np.einsum: lambda subscripts, *operands: einsum(subscripts, *operands),
        np.pad: lambda array, pad_width, mode="constant": pad(array, pad_width, mode),
        np.tril: lambda m, k=0: tril(m, k),
        np.triu: lambda m, k=0: triu(m, k),
        np.expand_dims: lambda a, axis: rearranging.expand_dims(a, axis),
    }
)
