"""Kernels that make arrays. Those with no data to take `xp` from are told it."""

from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, ArrayModule, Opaque, array_module


def fill(xp: ArrayModule, shape: tuple[int, ...], value: float, dtype: Any) -> Array:
    return xp.full(shape, value, dtype)


def fill_along(
    like: Array, shape: tuple[int | None, ...], axis: int, value: float, dtype: Any
) -> Array:
    """The size None in `shape` stands for that of `like` along `axis`."""
    sizes = [like.shape[axis] if size is None else size for size in shape]
    return array_module(like).full(sizes, value, dtype)


def shape_of(x: Array) -> Array:
    return array_module(x).asarray(x.shape, dtype=np.int64)


def zeros_like(x: Array) -> Array:
    return type(x)() if isinstance(x, Opaque) else array_module(x).zeros_like(x)


def ones_like(x: Array) -> Array:
    return array_module(x).full(x.shape, 1, x.dtype)


class Stream:
    """A source of random numbers that goes on where it left off, run after run."""

    def __init__(self, seed: int | None = None) -> None:
        self.restart(seed)

    def restart(self, seed: int | None) -> None:
        self._seed = seed
        self._generators: dict[ArrayModule, Any] = {}

    def generator(self, xp: ArrayModule) -> Any:
        if xp not in self._generators:
            self._generators[xp] = xp.random.default_rng(self._seed)
        return self._generators[xp]


def uniform(
    xp: ArrayModule, shape: tuple[int, ...], low: float, high: float, dtype: Any, stream: Stream
) -> Array:
    unit = stream.generator(xp).random(size=shape, dtype=np.float64)
    return (low + (high - low) * unit).astype(dtype)


def normal(
    xp: ArrayModule, shape: tuple[int, ...], mean: float, std: float, dtype: Any, stream: Stream
) -> Array:
    unit = stream.generator(xp).standard_normal(size=shape, dtype=np.float64)
    return (mean + std * unit).astype(dtype)
