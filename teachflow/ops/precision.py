"""float32 for the steps inside a function of float16 tensors.

The length of [300, 400] is 500, which float16 holds, but the squares on the way there overflow it.
Kernels have the same decorator, in `teachflow_kernels/precision.py`.
"""

import functools
import typing
from collections.abc import Callable, Sequence
from typing import Any

from teachflow.ops.functions import cast
from teachflow_kernels.precision import FLOAT16, FLOAT32

Function = typing.TypeVar("Function", bound=Callable[..., Any])


def in_float32(function: Function) -> Function:
    """Given float16 tensors, the function computes in float32 and its results are rounded."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = (*args, *kwargs.values())
        if not _has(given, FLOAT16) or _has(given, FLOAT32):  # the ops will refuse a mixture
            return function(*args, **kwargs)
        wide = _converted(given, FLOAT16, FLOAT32)
        results = function(*wide[: len(args)], **dict(zip(kwargs, wide[len(args) :])))
        return _converted(results, FLOAT32, FLOAT16)

    return typing.cast(Function, call)


def _has(values: Sequence[Any], dtype: Any) -> bool:
    for value in values:
        if hasattr(value, "dtype"):
            if value.dtype == dtype:
                return True
        elif isinstance(value, (list, tuple)) and _has(value, dtype):
            return True
    return False


def _converted(value: Any, old: Any, new: Any) -> Any:
    if not _has([value], old):
        return value
    if not isinstance(value, list | tuple):
        return cast(value, new)
    rebuild = getattr(value, "_make", type(value))  # a named tuple has `_make`
    return rebuild(_converted(item, old, new) for item in value)
