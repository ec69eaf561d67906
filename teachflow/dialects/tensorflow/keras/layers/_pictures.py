"""Layers that resize, pad and crop pictures, or change them at random in training."""

import math
from dataclasses import KW_ONLY
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, several
from teachflow.core.errors import ShapeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.image import resize
from teachflow.dialects.tensorflow.keras._layer import Computing, core_call
from teachflow.dialects.tensorflow.keras._tensors import on_core
from teachflow.dialects.tensorflow.keras.layers._core import Random
from teachflow.dialects.tensorflow.keras.layers._windows import PICTURES
from teachflow.ops.dynamic import arange, size_along, sizes_of
from teachflow.ops.indexing import along
from teachflow.ops.warping import warped
from teachflow.ops.windows import pair, to_padding

FILL_MODES = {"reflect": "symmetric", "nearest": "edge", "constant": "constant", "wrap": "wrap"}


class Resizing(Computing):
    height: int
    width: int
    interpolation: str = "bilinear"

    def call(self, inputs: Any) -> Any:
        return resize(inputs, (self.height, self.width), self.interpolation)


class UpSampling2D(Computing):
    size: Any = 2
    _: KW_ONLY
    interpolation: str = "nearest"
    _takes = PICTURES

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        sizes = [old * times for old, times in zip(sizes_of(inputs)[1:], pair("size", self.size))]
        return unwrap(resize(inputs, sizes, self.interpolation)).astype(inputs.dtype)


class ZeroPadding2D(Computing):
    padding: Any = 1
    _takes = PICTURES

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        return ops.pad(inputs, [(0, 0), *to_padding(self.padding), (0, 0)])


class _Augmentation(Random):
    """It takes one picture, or a batch in which each gets its own random numbers."""

    def call(self, inputs: Any, training: Any = True) -> Any:
        return on_core(self._each, type(self).__name__)(inputs) if training else inputs

    def _each(self, x: Tensor) -> Tensor:
        if x.ndim not in (3, 4):
            raise ShapeError(f"it takes ({PICTURES}), but got the shape {x.shape}.")
        return self._disturb(x) if x.ndim == 4 else self._disturb(x[None])[0]

    def _draw(self, x: Tensor, factor: Any = (0, 1)) -> Tensor:
        """A number for each picture. One factor means from minus to plus that."""
        ends = several("A factor", factor, [1, 2])
        low, high = sorted(ends if ends[1:] else (-ends[0], ends[0]))
        return self._uniform([size_along(x, 0), 1, 1], low, high)


class RandomFlip(_Augmentation):
    mode: str = "horizontal_and_vertical"

    def _disturb(self, x: Tensor) -> Tensor:
        one_of("mode", self.mode, ["horizontal", "vertical", "horizontal_and_vertical"])
        for axis in (
            axis for axis, word in ((2, "horizontal"), (1, "vertical")) if word in self.mode
        ):
            x = ops.where(self._draw(x)[..., None] < 0.5, along(x, axis, slice(None, None, -1)), x)
        return x


class RandomContrast(_Augmentation):
    factor: Any
    value_range: Any = (0, 255)

    def _disturb(self, x: Tensor) -> Tensor:
        mean, ends = x.mean((1, 2), keepdims=True), several("factor", self.factor, [1, 2])
        factor = 1 + self._draw(x, (-ends[0], ends[-1]))[..., None]
        return ops.clip((x - mean) * factor + mean, *self.value_range)


class RandomBrightness(RandomContrast):
    def _disturb(self, x: Tensor) -> Tensor:
        low, high = self.value_range
        return ops.clip(x + self._draw(x, self.factor)[..., None] * (high - low), low, high)


class _Warp(_Augmentation):
    fill_mode: str = "reflect"
    interpolation: str = "bilinear"
    _: KW_ONLY
    fill_value: float = 0.0

    def _disturb(self, x: Tensor) -> Tensor:
        mode = FILL_MODES[one_of("fill_mode", self.fill_mode, FILL_MODES)]
        is_nearest = (
            one_of("interpolation", self.interpolation, ["bilinear", "nearest"]) == "nearest"
        )
        return warped(x, self._maps(x), mode, self.fill_value, is_nearest)

    def _maps(self, x: Tensor) -> Any:
        raise NotImplementedError


class RandomRotation(_Warp):
    """The factor is a fraction of a whole turn."""

    factor: Any

    def _maps(self, x: Tensor) -> Any:
        angle = 2 * math.pi * self._draw(x, self.factor)
        return (ops.cos(angle), ops.sin(angle), 0), (-ops.sin(angle), ops.cos(angle), 0)


class RandomZoom(_Warp):
    height_factor: Any
    width_factor: Any = None

    def _maps(self, x: Tensor) -> Any:
        down = 1 + self._draw(x, self.height_factor)
        across = down if self.width_factor is None else 1 + self._draw(x, self.width_factor)
        return (down, 0, 0), (0, across, 0)


class RandomTranslation(_Warp):
    height_factor: Any
    width_factor: Any

    def _maps(self, x: Tensor) -> Any:
        height, width = ((arange(1) + size).astype(x.dtype) for size in sizes_of(x)[1:3])
        down, across = (self._draw(x, f) for f in (self.height_factor, self.width_factor))
        return (1, 0, -height * down), (0, 1, -width * across)
