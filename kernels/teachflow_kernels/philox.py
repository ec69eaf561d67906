"""Philox, which scrambles a counter in whole numbers, so its random numbers are alike everywhere.

Block number n of a stream is four 32-bit words that depend only on n and two seeds. These kernels
turn words into numbers as TensorFlow does. They work on the host, and move the result to where
`like` is, which lends only its shape.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, array_module, move

_LOW = 2**32 - 1
_BLOCKS_PER_VALUE = 256  # reserved for each value, since some take several attempts


class Philox:
    """A stream of words that goes on where it left off."""

    def __init__(self, seeds: tuple[int, int]) -> None:
        self.seeds, self.position = seeds, 0

    @property
    def state(self) -> int:
        return self.position

    @state.setter
    def state(self, position: int) -> None:
        self.position = position

    def blocks(self, numbers: Array) -> Array:
        """The four words of each of these blocks, counted from the position."""
        key, second = self.seeds
        counter = np.asarray(numbers, "uint64") + np.uint64(self.position)
        c0, c1 = counter & _LOW, counter >> 32
        c2, c3 = (np.full_like(counter, half & _LOW) for half in (second, second >> 32))
        k0, k1 = key & _LOW, key >> 32 & _LOW
        for _ in range(10):
            a, b = c0 * 0xD2511F53, c2 * 0xCD9E8D57
            c0, c1, c2, c3 = b >> 32 ^ c1 ^ k0, b & _LOW, a >> 32 ^ c3 ^ k1, a & _LOW
            k0, k1 = (k0 + 0x9E3779B9) & _LOW, (k1 + 0xBB67AE85) & _LOW
        return np.stack([c0, c1, c2, c3], axis=-1)

    def take(self, words: int, for_values: int | None = None) -> Array:
        """The next words. Then skip their blocks, or all that are reserved for so many values."""
        needed = -(-words // 4)
        taken = self.blocks(np.arange(needed)).reshape(-1)[:words]
        self.position += needed if for_values is None else _BLOCKS_PER_VALUE * for_values
        return taken

    def words(self) -> Iterator[int]:
        """One word after another, for ever."""
        while True:
            yield from self.take(1024).tolist()


def uniform(like: Array, dtype: Any, stream: Philox) -> Array:
    """Floats from 0 up to 1."""
    return _shaped(_unit(stream.take(like.size * _width(dtype), like.size), dtype), like)


def integers(low: Array, high: Array, like: Array, stream: Philox) -> Array:
    start, stop = int(move(low, np)), int(move(high, np))
    if start >= stop and like.size:
        raise ValueError(f"there is no whole number from {start} up to {stop}")
    words = stream.take(like.size * _width(low.dtype), like.size)
    if _width(low.dtype) == 2:
        words = words[::2] | words[1::2] << 32
    offsets = words % np.uint64(max(stop - start, 1))
    return _shaped(offsets.astype(low.dtype) + low.dtype.type(start), like)


def normal(like: Array, dtype: Any, stream: Philox) -> Array:
    words = stream.take((like.size + like.size % 2) * _width(dtype), like.size)
    return _shaped(_bell(words, dtype), like)


def truncated_normal(like: Array, dtype: Any, stream: Philox) -> Array:
    """Each group of outputs has blocks of its own, and keeps the first normals below 2."""
    group = 4 // _width(dtype)
    starts = np.arange(-(-like.size // group)) * _BLOCKS_PER_VALUE * group // 4
    for attempts in count(3, 3):
        words = stream.blocks(starts[:, None] + np.arange(attempts)).reshape(-1)
        candidates = _bell(words, dtype).reshape(len(starts), attempts * group)
        good = abs(candidates) < 2
        if (good.sum(axis=1) >= group).all():
            break
    stream.position += _BLOCKS_PER_VALUE * like.size
    return _shaped(candidates[good & (np.cumsum(good, axis=1) <= group)], like)


def permutation(like: Array, stream: Philox) -> Array:
    """The numbers of the rows of `like`, shuffled."""
    order = list(range(len(like)))
    for i, word in enumerate(stream.take(max(len(order) - 1, 0)).tolist()):
        j = i + word % (len(order) - i)
        order[i], order[j] = order[j], order[i]
    return move(np.array(order, "int64"), array_module(like))


def _width(dtype: Any) -> int:
    """How many words make one number."""
    return 2 if dtype.itemsize == 8 else 1


def _unit(words: Array, dtype: Any) -> Array:
    """As many low bits as the dtype's fraction has, as a fraction."""
    bits = np.finfo(dtype).nmant
    if _width(dtype) == 2:
        words = words[::2] << 32 | words[1::2]
    return ((words & (2**bits - 1)) / 2**bits).astype(dtype)


def _bell(words: Array, dtype: Any) -> Array:
    """Box and Muller's method: two even numbers give a radius and an angle, and so two normals."""
    exact = np.promote_types(dtype, "float32")
    first, second = _unit(words, exact).reshape(-1, 2).T
    # Each function is taken in float64 and rounded, which is nearest to C's float32 one.
    radius = np.sqrt(-2 * np.log(np.maximum(first, 1e-7), dtype="float64").astype(exact))
    angle = (2 * np.pi * second.astype("float64")).astype(exact).astype("float64")
    sides = np.stack([np.sin(angle), np.cos(angle)], axis=-1).astype(exact)
    return (sides * radius[:, None]).reshape(-1).astype(dtype)


def _shaped(values: Array, like: Array) -> Array:
    return move(values[: like.size].reshape(like.shape), array_module(like))
