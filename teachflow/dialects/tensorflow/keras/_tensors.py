"""Small things that all of Keras does with tensors."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import UsageError
from teachflow.core.journal import about_to_change
from teachflow.core.session import on_reset
from teachflow.dialects.tensorflow._seeds import keras_stream
from teachflow.dialects.tensorflow._tensor import TensorLike, operation, unwrap, wrap
from teachflow.graphs.nests import leaves, map_structure
from teachflow.ops.functions import as_dtype
from teachflow_kernels.arrays import TEXT
from teachflow_kernels.creation import Stream

EPSILON = 1e-7
defaults = {"floatx": "float32"}
on_reset.append(lambda: defaults.update(floatx="float32"))


def floatx() -> str:
    return defaults["floatx"]


def on_core(function: Callable[..., Any], title: str = "") -> Callable[..., Any]:
    """Like `operation`, and the function gets a core Tensor for each tensor or array."""

    @functools.wraps(function)
    def unwrapped(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = map_structure(_core, (args, kwargs))
        return function(*args, **kwargs)

    return operation(unwrapped, title)


def _core(value: Any) -> Any:
    return unwrap(value) if isinstance(value, TensorLike | np.ndarray) else value


where = on_core(ops.where, "where")


def floats(value: Any, dtype: Any = None) -> core.Tensor:
    """Unless a dtype is given, floats keep theirs."""
    x = unwrap(value)
    if x.dtype == TEXT:
        fix = "Give each class or word a number first, as keras.layers.StringLookup does."
        raise UsageError("The labels or the inputs are text, where numbers are needed.", fix)
    return as_dtype(x, dtype or (x.dtype if x.dtype.kind == "f" else floatx()))


def to_tensors(data: Any, dtype: str | None) -> Any:
    """A nest with a tensor for each array, table or list of numbers. Its floats get the dtype."""

    def convert(x: Any) -> Any:
        if hasattr(x, "__array__") and not isinstance(x, TensorLike):
            x = to_array(x)
            return wrap(unwrap(x, dtype if x.dtype.kind == "f" else None))
        return x

    return convert(to_array(data)) if is_plain_list(data) else map_structure(convert, data)


def is_plain_list(data: Any) -> bool:
    parts = leaves(data) if isinstance(data, list) else [None]
    return bool(parts) and all(isinstance(x, int | float | str | bytes | np.generic) for x in parts)


def to_array(data: Any) -> Any:
    """A table whose columns have several dtypes gives objects, which may well be numbers."""
    array = np.asarray(data)
    if array.dtype == object and all(isinstance(x, int | float | np.number) for x in array.flat):
        return array.astype(floatx())
    return array


def mask_of(x: Any) -> Any:
    """Which steps of a sequence are real, if a layer has said so."""
    return getattr(x, "__dict__", {}).get("_keras_mask")


def same_rank(a: core.Tensor, b: core.Tensor) -> tuple[core.Tensor, core.Tensor]:
    """A column and a row of as many numbers mean the same."""
    if a.ndim == b.ndim + 1 and a.shape[-1] == 1:
        return (a, b[:, None]) if b.ndim == 1 else (ops.squeeze(a, -1), b)
    if b.ndim == a.ndim + 1 and b.shape[-1] == 1:
        return same_rank(b, a)[::-1]
    return a, b


def stream_for(seed: Any) -> Stream:
    """Keras's one stream, which every way of seeding restarts, or else one for this seed."""
    return keras_stream if seed is None else seed if isinstance(seed, Stream) else Stream(seed)


def generator(seed: Any = None) -> np.random.Generator:
    about_to_change(stream := stream_for(seed), "state")
    found: np.random.Generator = stream.generator(np)
    return found
