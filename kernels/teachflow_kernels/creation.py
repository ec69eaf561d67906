"""Kernels that make arrays. Those with no data to take `xp` from are told it."""

import base64
import math
import os
from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, ArrayModule, Opaque, array_module, filled
from teachflow_kernels.precision import in_float32


def fill(xp: ArrayModule, shape: tuple[int, ...], value: float, dtype: Any) -> Array:
    return xp.full(shape, value, dtype)


def fill_along(
    like: Array, shape: tuple[int | None, ...], axis: int, value: float, dtype: Any
) -> Array:
    """The size None in `shape` stands for that of `like` along `axis`."""
    sizes = [like.shape[axis] if size is None else size for size in shape]
    return array_module(like).full(sizes, value, dtype)


@in_float32
def arange(start: Array, limit: Array, step: Array, length: int | None) -> Array:
    count = range_length(start.item(), limit.item(), step.item()) if length is None else length
    return start + array_module(start).arange(count).astype(start.dtype) * step


def range_length(start: float, limit: float, step: float) -> int:
    if not step:
        raise ValueError("the step must not be 0")
    return max(math.ceil((limit - start) / step), 0)


def shape_of(x: Array) -> Array:
    return array_module(x).asarray(x.shape, dtype=np.int64)


def zeros_like(x: Array) -> Array:
    return type(x)() if isinstance(x, Opaque) else array_module(x).zeros_like(x)


def ones_like(x: Array) -> Array:
    return filled(array_module(x), x.shape, 1, x.dtype)


class Stream:
    """A source of random numbers that goes on where it left off, run after run."""

    def __init__(self, seed: int | None = None) -> None:
        self.restart(seed)

    def restart(self, seed: int | None) -> None:
        self._seed = self._start = seed
        self._generators: dict[ArrayModule, Any] = {}
        self._resumed: dict[str, Any] = {}  # from a file, by the name of the array module

    def generator(self, xp: ArrayModule) -> Any:
        if xp not in self._generators:
            self._generators[xp] = xp.random.default_rng(self._start)
            if saved := self._resumed.get(xp.__name__):
                _resume(self._generators[xp].bit_generator, saved, xp)
        return self._generators[xp]

    @property
    def state(self) -> Any:
        """Where it stands. Setting this back makes the same numbers come again."""
        if self._start is None:  # even if it has no seed, and has given none yet
            self._start = int.from_bytes(os.urandom(16))
        made = {xp: (g, _state_of(g.bit_generator)) for xp, g in self._generators.items()}
        return self._seed, self._start, self._resumed, made

    @state.setter
    def state(self, state: Any) -> None:
        self._seed, self._start, self._resumed, made = state
        self._generators = {xp: generator for xp, (generator, _) in made.items()}
        for generator, saved in made.values():
            if isinstance(saved, dict):
                generator.bit_generator.state = saved
            else:
                generator.bit_generator._state[...] = saved

    @property
    def position(self) -> dict[str, Any]:
        """Where it stands, as data for a JSON file."""
        seed, start, resumed, made = self.state
        states = {xp.__name__: _as_data(saved) for xp, (_, saved) in made.items()}
        return {"seed": seed and int(seed), "start": int(start), "states": resumed | states}

    @position.setter
    def position(self, position: dict[str, Any]) -> None:
        self.state = position["seed"], int(position["start"]), dict(position["states"]), {}
        self.generator(np)  # so that damaged data fails now


def _as_data(state: Any) -> Any:
    return state if isinstance(state, dict) else base64.b64encode(state.get().tobytes()).decode()


def _resume(bits: Any, saved: Any, xp: ArrayModule) -> None:
    if isinstance(saved, dict):
        bits.state = saved
    elif (
        state := np.frombuffer(base64.b64decode(saved), bits._state.dtype)
    ).size == bits._state.size:
        bits._state[...] = xp.asarray(state)  # its size depends on the model of GPU


def _state_of(bits: Any) -> Any:
    """NumPy's is a dict. CuPy's `state` is a method, which gives the address of this GPU array."""
    return bits._state.copy() if callable(bits.state) else bits.state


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


def truncated_normal(
    xp: ArrayModule, shape: tuple[int, ...], mean: float, std: float, dtype: Any, stream: Stream
) -> Array:
    """Whatever falls more than 2 · std from the mean is drawn again."""
    random, unit = stream.generator(xp), xp.full(shape, np.inf)
    while count := int((outside := abs(unit) > 2).sum()):
        unit[outside] = random.standard_normal(size=count, dtype=np.float64)
    return (mean + std * unit).astype(dtype)
