"""Kernels on text, which stays on the host.

An array of text has the dtype TEXT: each element is a record around one `bytes`. Unlike a bare
object, a record has a shape and a dtype, so indexing, joining and comparing need no special case.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow_kernels.arrays import TEXT, Array


def pack(strings: Any) -> Array:
    """An array of text from a str or bytes, or from nested lists or an array of them."""
    objects = np.array(strings, object)
    packed = np.empty(objects.shape, TEXT)
    packed["text"].flat[:] = [s.encode() if isinstance(s, str) else bytes(s) for s in objects.flat]
    return packed


def unpack(text: Array) -> Array:
    """A new array of `bytes` objects."""
    return np.array(np.asarray(text)["text"])


def dtype_name(dtype: Any) -> str:
    return "string" if dtype == TEXT else str(dtype)


def readable(array: Array) -> Array:
    """For the views: text as NumPy's own strings, each cut short, and anything else as it is."""
    if array.dtype != TEXT:
        return array
    words = [word.decode(errors="replace") for word in unpack(array).flat]
    return np.array([w if len(w) <= 16 else f"{w[:15]}…" for w in words], str).reshape(array.shape)


def each_string(*texts: Array, function: Callable[..., Any], dtype: Any) -> Array:
    """A Python function applied to the elements at each position."""
    results = np.frompyfunc(function, len(texts), 1)(
        *(unpack(x) if x.dtype == TEXT else x for x in texts)
    )
    return pack(results) if dtype == TEXT else np.array(results, dtype)


def split(text: Array, separator: bytes | None, most: int) -> Array:
    return pack(unpack(text).item().split(separator, most))
