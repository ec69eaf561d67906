"""Dropout's mask: what each element is multiplied by."""

from typing import Any

from teachflow_kernels.arrays import Array, ArrayModule, array_module
from teachflow_kernels.creation import Stream


class RepeatingStream(Stream):
    """Starts again from its seed at every use, so each run drops the same elements."""

    def generator(self, xp: ArrayModule) -> Any:
        return xp.random.default_rng(self._seed)


def dropout_mask(x: Array, rate: float, upscale: bool, training: bool, stream: Stream) -> Array:
    """Dropping lowers the average: `upscale` raises it again, or else testing lowers it too."""
    xp = array_module(x)
    if not training:
        return xp.full(x.shape, 1 if upscale else 1 - rate, x.dtype)
    kept = stream.generator(xp).random(size=x.shape, dtype=xp.float32) >= rate
    return kept * x.dtype.type(1 / (1 - rate) if upscale and rate < 1 else 1)
