"""The transforms that change a picture's size: Resize, and a random crop that ends with one.

MindSpore resizes a Pillow image with Pillow, which blurs as it shrinks. It resizes an array with
OpenCV, which does not, and `teachflow/data/resampling.py` has the same weights.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import interval, one_of, whole_number
from teachflow.data import transforms
from teachflow.data.pictures import height_and_width, pixel_counts
from teachflow.data.resampling import Method, as_dtype, resample
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset.vision._base import PictureTransform, RandomTransform


class Inter(IntEnum):
    """How to find a colour between pixels."""

    NEAREST = 0
    ANTIALIAS = 1
    BILINEAR = LINEAR = 2
    BICUBIC = CUBIC = 3
    AREA = 4
    PILCUBIC = 5

    def __str__(self) -> str:
        return f"Inter.{self.name}"


PILLOW_FILTERS = {
    Inter.NEAREST: Image.Resampling.NEAREST,
    Inter.ANTIALIAS: Image.Resampling.LANCZOS,
    Inter.BILINEAR: Image.Resampling.BILINEAR,
    Inter.BICUBIC: Image.Resampling.BICUBIC,
    Inter.AREA: Image.Resampling.BOX,
    Inter.PILCUBIC: Image.Resampling.BICUBIC,
}
_METHODS: dict[Inter, Method] = {
    Inter.NEAREST: "nearest",
    Inter.BILINEAR: "linear",
    Inter.BICUBIC: "cubic",
    Inter.AREA: "area",
}


class Resize(PictureTransform):
    """To (height, width). One number is the shorter side, and the picture keeps its proportions."""

    def __init__(self, size: Any, interpolation: Inter = Inter.BILINEAR) -> None:
        self.size = pixel_counts("size", size, (1, 2))
        if type(size) is type(interpolation) is int and interpolation > max(Inter):
            raise DatasetError(
                f"Resize takes one size, so {interpolation} would be its interpolation.",
                f"Give the height and the width as a pair: Resize(({size}, {interpolation})).",
            )
        self.interpolation = Inter(one_of("interpolation", interpolation, list(Inter)))

    def _apply(self, picture: Any) -> Any:
        if isinstance(picture, Image.Image):
            height, width = self._size_for(picture.height, picture.width)
            way = PILLOW_FILTERS[self.interpolation]
            return transforms.resampled(picture, lambda image: image.resize((width, height), way))
        return super()._apply(picture)

    def _change(self, array: Any) -> Any:
        return _resized(array, self._size_for(*array.shape[-3:-1]), self.interpolation)

    def _size_for(self, height: int, width: int) -> tuple[int, int]:
        if len(self.size) == 2:
            return self.size[0], self.size[1]
        shorter = min(height, width)
        return self.size[0] * height // shorter, self.size[0] * width // shorter


class RandomResizedCrop(RandomTransform):
    """A random fraction of the area (`scale`), with a random width to height (`ratio`), resized."""

    def __init__(
        self,
        size: Any,
        scale: Any = (0.08, 1.0),
        ratio: Any = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        self._resize = Resize(height_and_width(size), interpolation)
        self.scale, self.ratio = interval("scale", scale, 0), interval("ratio", ratio, 1e-9)
        self.max_attempts = whole_number("max_attempts", max_attempts)

    def _apply(self, picture: Any) -> Any:
        return self._resize(super()._apply(picture))

    def _change(self, array: Any) -> Any:
        return transforms.random_area(array, self.scale, self.ratio, self.max_attempts, self._rng)


def _resized(array: Any, size: tuple[int, int], way: Inter) -> Any:
    if way in (Inter.ANTIALIAS, Inter.PILCUBIC):
        if array.dtype != np.uint8 or array.shape[2:] != (3,):
            raise DatasetError(f"{way} needs uint8 [height, width, 3].", "Use Inter.BICUBIC.")
        return np.asarray(Image.fromarray(array).resize(size[::-1], PILLOW_FILTERS[way]))
    return as_dtype(resample(array, size, _METHODS[way]), array.dtype)


__all__ = ["Inter", "RandomResizedCrop", "Resize"]
publish(globals())
