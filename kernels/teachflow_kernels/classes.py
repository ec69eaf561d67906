"""Kernels that go between the numbers of classes and rows with a column for each class."""

from typing import Any

from teachflow_kernels.arrays import Array, array_module, check_labels


def one_hot(labels: Array, depth: int, dtype: Any, allow_out_of_range: bool) -> Array:
    if not allow_out_of_range:
        check_labels(labels, depth)
    return (labels[..., None] == array_module(labels).arange(depth)).astype(dtype)


def top_positions(x: Array, k: int) -> Array:
    """Where the k largest of each row are, largest first. Of equal ones, the earlier wins."""
    if k == 1:
        return x.argmax(axis=-1, keepdims=True)
    turned = -x if x.dtype.kind == "f" else ~x  # `~` also reverses the order of unsigned integers
    return array_module(x).argsort(turned, axis=-1, kind="stable")[..., :k]


def top_positions_by_tensor(x: Array, k: Array) -> Array:
    count = int(k.item())
    if not 1 <= count <= x.shape[-1]:
        raise IndexError(f"k must be from 1 to {x.shape[-1]}, but is {count}")
    return top_positions(x, count)


def pick(x: Array, positions: Array) -> Array:
    return array_module(x).take_along_axis(x, positions, axis=-1)


def unpick(picked: Array, positions: Array, like: Array) -> Array:
    """Put each row's picked elements, which are all different, back among zeros."""
    xp = array_module(like)
    whole = xp.zeros(like.shape, picked.dtype)
    xp.put_along_axis(whole, positions, picked, axis=-1)
    return whole


def hits(guesses: Array, labels: Array) -> Array:
    return (guesses == labels.reshape(*guesses.shape[:-1], 1)).any(axis=-1)
