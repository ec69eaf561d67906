"""Which transforms change a picture's size? Resize, and a random crop that ends with one.

MindSpore resizes a Pillow image with Pillow, which blurs as it shrinks. It resizes an array with
OpenCV, which does not, and `teachflow/data/resampling.py` has the same weights.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import one_of, whole_number
from teachflow.data.resampling import Method, resample
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset.vision import _base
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
        self.size = _base.pixel_counts("size", size, (1, 2))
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
            return _base.resampled(picture, lambda image: image.resize((width, height), way))
        return super()._apply(picture)

    def _change(self, array: Any) -> Any:
        return _resized(array, self._size_for(*array.shape[-3:-1]), self.interpolation)

    def _size_for(self, height: int, width: int) -> tuple[int, int]:
        if len(self.size) == 2:
            return self.size[0], self.size[1]
        shorter = min(height, width)
        return self.size[0] * height // shorter, self.size[0] * width // shorter


class RandomResizedCrop(RandomTransform):
    """A part with a random share of the area (`scale`) and width to height (`ratio`), resized."""

    def __init__(
        self,
        size: Any,
        scale: Any = (0.08, 1.0),
        ratio: Any = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        self._resize = Resize(_base.height_and_width(size), interpolation)
        self.scale, self.ratio = (
            _base.interval("scale", scale, 0),
            _base.interval("ratio", ratio, 1e-9),
        )
        self.max_attempts = whole_number("max_attempts", max_attempts)

    def _apply(self, picture: Any) -> Any:
        return self._resize(super()._apply(picture))

    def _change(self, array: Any) -> Any:
        height, width = array.shape[-3:-1]
        for _ in range(self.max_attempts):
            area = height * width * self._dice.uniform(*self.scale)
            ratio = math.exp(self._dice.uniform(*np.log(self.ratio)))
            rows, columns = round(math.sqrt(area / ratio)), round(math.sqrt(area * ratio))
            if 0 < rows <= height and 0 < columns <= width:
                top, left = self._dice.integers([height - rows + 1, width - columns + 1])
                break
        else:  # the largest part in the middle that has an allowed ratio
            rows = max(1, min(height, round(width / self.ratio[0])))
            columns = max(1, min(width, round(height * self.ratio[1])))
            top, left = (height - rows) // 2, (width - columns) // 2
        return array[..., top : top + rows, left : left + columns, :]


def _resized(array: Any, size: tuple[int, int], way: Inter) -> Any:
    if way in (Inter.ANTIALIAS, Inter.PILCUBIC):
        if array.dtype != np.uint8 or array.shape[2:] != (3,):
            raise DatasetError(f"{way} needs uint8 [height, width, 3].", "Use Inter.BICUBIC.")
        return np.asarray(Image.fromarray(array).resize(size[::-1], PILLOW_FILTERS[way]))
    resized = resample(array, size, _METHODS[way])
    return resized if resized.dtype == array.dtype else _base.as_dtype(resized, array.dtype)


__all__ = ["RandomResizedCrop", "Resize"]
publish(globals())
