"""`keras.ops`: TensorFlow's functions under NumPy's names."""

from typing import Any

import numpy as np

from teachflow import ops as core
from teachflow.dialects.tensorflow import _creating, _elementwise, _reductions, _selecting, _shaping
from teachflow.dialects.tensorflow._creating import (
    cast,
    linspace,
    ones,
    ones_like,
    stop_gradient,
    zeros,
    zeros_like,
)
from teachflow.dialects.tensorflow._elementwise import *
from teachflow.dialects.tensorflow._elementwise import binary, clip_by_value
from teachflow.dialects.tensorflow._joining import concat, stack, unstack
from teachflow.dialects.tensorflow._repeating import repeat, tile
from teachflow.dialects.tensorflow._selecting import sort
from teachflow.dialects.tensorflow._shaping import broadcast_to, expand_dims, reshape, size, squeeze
from teachflow.dialects.tensorflow._tensor import convert_to_tensor, is_tensor
from teachflow.dialects.tensorflow.dtypes import as_dtype
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras._symbolic import KerasTensor
from teachflow.dialects.tensorflow.keras._tensors import on_core
from teachflow.dialects.tensorflow.keras.activations import elu, leaky_relu, relu, silu
from teachflow.dialects.tensorflow.linalg import einsum, tensordot
from teachflow.dialects.tensorflow.nn import log_softmax, softmax


def mean(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    is_float = is_tensor(x) and as_dtype(x.dtype).is_floating
    return _reductions.reduce_mean(x if is_float else _creating.cast(x, "float32"), axis, keepdims)


def sum(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    is_bool = getattr(x, "dtype", None) == "bool"  # as in sum(predicted == labels)
    return _reductions.reduce_sum(cast(x, "int32") if is_bool else x, axis, keepdims)


def round(x: Any) -> Any:  # type: ignore[no-redef]
    return _elementwise.round(x)  # whose second argument is a name, and not the decimals


def concatenate(xs: Any, axis: int = 0) -> Any:
    return concat(xs, axis)


def argmax(x: Any, axis: Any = None) -> Any:
    return _reductions.argmax(reshape(x, [-1]) if axis is None else x, axis, "int32")


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    return _creating.range(start, stop, step, dtype)


def shape(x: Any) -> tuple[Any, ...]:
    return tuple(
        _shaping.shape(x)[axis] if n is None and not isinstance(x, KerasTensor) else n
        for axis, n in enumerate(x.shape)
    )


def transpose(x: Any, axes: Any = None) -> Any:
    return _shaping.transpose(x, axes)


def take(x: Any, indices: Any, axis: Any = None) -> Any:
    return _selecting.gather(reshape(x, [-1]) if axis is None else x, indices, axis=axis)


def where(condition: Any, x1: Any, x2: Any) -> Any:
    return _selecting.where(condition, x1, x2)


def one_hot(x: Any, num_classes: int) -> Any:
    return _creating.one_hot(_creating.cast(x, "int64"), num_classes)


def convert_to_numpy(x: Any) -> Any:
    return np.array(x)


prod = _reductions.reduce_prod
max, min = _reductions.reduce_max, _reductions.reduce_min
std, var = _reductions.reduce_std, _reductions.reduce_variance
any, all = _reductions.reduce_any, _reductions.reduce_all
power, absolute, clip, array = _elementwise.pow, _elementwise.abs, clip_by_value, convert_to_tensor
matmul = binary("matmul", core.matmul)
tril, triu, swapaxes = (on_core(function) for function in (core.tril, core.triu, core.swapaxes))

publish_real(globals())
