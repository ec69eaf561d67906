"""What is an array, and which library does it belong to?"""

import sys
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # NumPy's or CuPy's, which share no base class
ArrayModule: TypeAlias = Any
Axes: TypeAlias = int | tuple[int, ...] | None

TEXT = np.dtype([("text", object)])  # see text.py

# Linux's allocator hands large blocks back to the system at once, so every training step would
# pay again for fresh memory. Once it has seen a block this large freed, it keeps smaller ones.
np.empty(30_000_000, "uint8")


class Opaque:
    """A value that ops pass around but that is no array, such as a list of tensors."""

    shape = ()
    dtype = np.dtype(object)


class Offsets(Opaque, tuple[tuple[int, ...], ...]):
    """Where each sequence starts among the rows of an array, for each level of nesting."""


_ON_HOST = (np.ndarray, np.generic, Opaque)


def array_module(*arrays: Array) -> ArrayModule:
    """`cupy` if one of the arrays is on a GPU, otherwise `numpy`."""
    for array in arrays:
        if not isinstance(array, _ON_HOST):
            return sys.modules[type(array).__module__.partition(".")[0]]
    return np


def move(array: Array, xp: ArrayModule) -> Array:
    """The array on the device of `xp`. It is copied only if it was elsewhere."""
    if isinstance(array, Opaque) or array_module(array) is xp or array.dtype == TEXT:
        return array
    return array.get() if xp is np else xp.asarray(array)


def host_copy(array: Array) -> Array:
    """A NumPy array that nothing else can see."""
    return array if isinstance(array, Opaque) else np.array(move(array, np), order="C")


def check_indices(indices: Array, size: int) -> None:
    """NumPy would count a negative index from the end, and CuPy wraps a large one too."""
    outside = (indices < 0) | (indices >= size)
    if outside.any():
        raise IndexError(f"it needs values from 0 to {size - 1}, but got {indices[outside][0]}")
