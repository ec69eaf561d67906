"""TensorFlow's rules for the dtype that a Python value gets as it becomes an array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import exact_array, fitted
from teachflow.dialects.tensorflow._no_gradient import latest, why_none
from teachflow.dialects.tensorflow.dtypes import as_dtype
from teachflow_kernels import text
from teachflow_kernels.arrays import TEXT, Array, host_copy

# The kinds of dtype that each kind of Python value may be asked to become.
_BECOMES = {"b": "biuf", "i": "iuf", "u": "iuf", "O": "iuf", "f": "f"}


def to_array(value: Any, dtype: np.dtype[Any] | None = None) -> Array:
    """A new array. Python ints become int32, floats float32, and NumPy's keep their dtype."""
    from_numpy = hasattr(value, "__array__")
    try:
        array = exact_array(value)
    except WrongTypeError:  # it holds something other than numbers
        array = _as_text(value)
    if not array.size and dtype == TEXT:
        array = _as_text(value)
    if dtype is None:
        return fitted(array, as_dtype(array.dtype)._core if from_numpy else _inferred(value, array))
    if TEXT in (dtype, array.dtype):
        fits = dtype == array.dtype
    else:
        fits = from_numpy or not array.size or dtype.kind in _BECOMES.get(array.dtype.kind, "")
    if not fits:
        raise WrongTypeError(
            f"Cannot convert {brief(value)} to a tensor of dtype {as_dtype(dtype).name}.",
            "TensorFlow never changes a dtype by itself: convert the tensor with tf.cast.",
        )
    return fitted(array, dtype)


def to_numpy(array: Array) -> Any:
    """What `.numpy()` gives: a copy, in which text is bytes, and which is a scalar if it can be."""
    copy = text.unpack(array) if array.dtype == TEXT else host_copy(array)
    return copy if copy.ndim else copy[()]


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def _inferred(value: Any, array: Array) -> np.dtype[Any]:
    typed = next((leaf.dtype for leaf in leaves(value) if hasattr(leaf, "dtype")), None)
    if isinstance(typed, np.dtype) and typed.kind == array.dtype.kind:
        return as_dtype(typed)._core
    if array.dtype.kind == "f":
        return np.dtype("float32")
    if array.dtype.kind == "i" and (array.astype("int32") == array).all():
        return np.dtype("int32")
    return np.dtype("int64") if array.dtype.kind in "uO" else as_dtype(array.dtype)._core


def _as_text(value: Any) -> Array:
    if value is None:
        problem, fix = why_none() if latest else ("", "End each function with `return`.")
        raise UsageError(f"Cannot convert None to a tensor. {problem}".strip(), fix)
    objects = np.array(value, object)
    if all(isinstance(item, str | bytes) for item in objects.flat):
        return text.pack(objects)
    raise UsageError(
        f"Cannot convert {brief(value)} to a tensor.",
        "A tensor holds only numbers, only booleans or only strings.",
    )
