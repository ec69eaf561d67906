"""What counts as an array, and which library it belongs to."""

import sys
from collections.abc import Callable, Iterable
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


ON_HOST: tuple[Any, ...] = (np.ndarray, np.generic, Opaque)


def array_module(*arrays: Array) -> ArrayModule:
    """`cupy` if one of the arrays is on a GPU, otherwise `numpy`."""
    for array in arrays:
        if not isinstance(array, ON_HOST):
            return sys.modules[type(array).__module__.partition(".")[0]]
    return np


def move(array: Array, xp: ArrayModule) -> Array:
    """The array on the device of `xp`. It is copied only if it was elsewhere."""
    if type(array) is xp.ndarray:
        return array
    if isinstance(array, Opaque) or array_module(array) is xp or has_text([array]):
        return array
    if xp is np:
        return array.get()
    if array.size == 1:  # one number needs no copy: it travels as the argument of a kernel
        return xp.full(array.shape, array.flat[0], array.dtype)
    return xp.asarray(array)


def has_text(values: Iterable[Any]) -> bool:
    """A GPU holds only numbers, so text stays on the host, and so do the ops that touch it."""
    return any(value.dtype.kind in "SUV" for value in values)


def on_host(kernel: Callable[..., Any], xp: ArrayModule, *arrays: Array) -> Any:
    """Run a kernel with NumPy, and bring its results to the device of `xp`."""
    results = kernel(*(move(array, np) for array in arrays))
    return tuple(move(y, xp) for y in results) if type(results) is tuple else move(results, xp)


def host_copy(array: Array) -> Array:
    """A NumPy array that nothing else can see."""
    if isinstance(array, Opaque):
        return array
    return np.array(array if isinstance(array, ON_HOST) else array.get(), order="C")


def filled(xp: ArrayModule, shape: tuple[int, ...], value: float, dtype: Any) -> Array:
    """`xp.full`, in a third of the time when the array is small."""
    array = xp.empty(shape, dtype)
    array.fill(value)
    return array


def check_indices(indices: Array, size: int, from_end: bool = False, what: str = "indices") -> None:
    """NumPy would count a negative index from the end, and CuPy wraps a large one too."""
    low = -size if from_end else 0
    outside = (indices < low) | (indices >= size)
    if outside.any():
        wrong = indices[outside][0]
        raise IndexError(f"it needs {what} from {low} to {size - 1}, but got {wrong}")


def check_labels(labels: Array, classes: int) -> None:
    check_indices(labels, classes, what=f"labels for {classes} classes,")
