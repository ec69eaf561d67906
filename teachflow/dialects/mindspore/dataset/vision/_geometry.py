"""Which transforms move pixels without mixing them? Padding, cropping, flipping and turning."""

from enum import StrEnum
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import one_of, whole_number
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import _checks
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset.vision import _base
from teachflow.dialects.mindspore.dataset.vision._base import PictureTransform, RandomTransform
from teachflow.dialects.mindspore.dataset.vision._resizing import PILLOW_FILTERS, Inter


class Border(StrEnum):
    """What fills a margin. Each is the name of one of NumPy's ways to pad."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class Pad(PictureTransform):
    """`padding` is for every side, or (left and right, top and bottom), or each from the left."""

    def __init__(
        self, padding: Any, fill_value: Any = 0, padding_mode: Border = Border.CONSTANT
    ) -> None:
        self.padding = (_base.pixel_counts("padding", padding, (1, 2, 4), least=0) * 4)[:4]
        self.fill_value = _colour(fill_value)
        self.padding_mode = Border(one_of("padding_mode", padding_mode, list(Border)))

    def _change(self, array: Any) -> Any:
        return self._padded(array, *self.padding)

    def _padded(self, array: Any, left: int, top: int, right: int, bottom: int) -> Any:
        *batch, height, width, channels = array.shape
        margins = [*[(0, 0)] * len(batch), (top, bottom), (left, right), (0, 0)]
        mode: Any = self.padding_mode.value
        padded = np.pad(array, margins, mode)
        if self.padding_mode == Border.CONSTANT and any(self.fill_value):
            padded[...] = _for_each(channels, self.fill_value)
            padded[..., top : top + height, left : left + width, :] = array
        return padded


class CenterCrop(PictureTransform):
    """The middle of the picture, with black around it if the picture is too small."""

    def __init__(self, size: Any) -> None:
        self.size = _base.height_and_width(size)

    def _apply(self, picture: Any) -> Any:
        if not isinstance(picture, Image.Image):
            return super()._apply(picture)
        rows, columns = self.size  # for these MindSpore rounds a half pixel to even, and not down
        top, left = round((picture.height - rows) / 2), round((picture.width - columns) / 2)
        return picture.crop((left, top, left + columns, top + rows))

    def _change(self, array: Any) -> Any:
        tall, wide = np.maximum(np.subtract(self.size, array.shape[-3:-1]), 0)
        array = Pad(0)._padded(array, wide - wide // 2, tall - tall // 2, wide // 2, tall // 2)
        return _cropped(array, np.subtract(array.shape[-3:-1], self.size) // 2, self.size)


class RandomCrop(RandomTransform):
    """A part from a random place, after any padding."""

    def __init__(
        self,
        size: Any,
        padding: Any = None,
        pad_if_needed: bool = False,
        fill_value: Any = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        self.size = _base.height_and_width(size)
        self.pad_if_needed = _checks.flag("pad_if_needed", pad_if_needed)
        self._pad = Pad(0 if padding is None else padding, fill_value, padding_mode)

    def _change(self, array: Any) -> Any:
        array = self._pad._change(array)
        tall, wide = np.maximum(np.subtract(self.size, array.shape[-3:-1]), 0)
        if tall or wide:
            if not self.pad_if_needed:
                raise DatasetError(
                    f"RandomCrop cannot cut {list(self.size)} out of {list(array.shape[-3:-1])}.",
                    "Resize the picture first, or pass pad_if_needed=True. Crop before HWC2CHW.",
                )
            array = self._pad._padded(array, wide, tall, wide, tall)
        corner = self._dice.integers(np.subtract(array.shape[-3:-1], self.size) + 1)
        return _cropped(array, corner, self.size)


class RandomFlip(RandomTransform):
    _axis: int

    def __init__(self, prob: float = 0.5) -> None:
        self.prob = _checks.number("prob", prob, 0, 1)

    def _change(self, array: Any) -> Any:
        return np.flip(array, self._axis) if self._dice.random() < self.prob else array


class RandomHorizontalFlip(RandomFlip):
    """Swap left and right, with probability `prob`."""

    _axis = -2


class RandomVerticalFlip(RandomFlip):
    """Swap top and bottom, with probability `prob`."""

    _axis = -3


class RandomRotation(RandomTransform):
    """Turn anticlockwise by an angle from an interval, or by up to `degrees` either way."""

    def __init__(
        self,
        degrees: Any,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Any = None,
        fill_value: Any = 0,
    ) -> None:
        if len(ends := _base.several("degrees", degrees, (1, 2))) == 1:
            ends = [-_checks.number("degrees", ends[0], 0), ends[0]]
        self.degrees = _base.interval("degrees", ends, -1e38)
        ways = [Inter.NEAREST, Inter.BILINEAR, Inter.BICUBIC]
        self.resample = Inter(one_of("resample", resample, ways))
        self.expand, self.fill_value = _checks.flag("expand", expand), _colour(fill_value)
        self.center: Any = center and tuple(
            _checks.number("center", one) for one in _base.several("center", center, [2])
        )

    def _apply(self, picture: Any) -> Any:
        angle = self._dice.uniform(*self.degrees)
        if isinstance(picture, Image.Image):
            colour = tuple(_for_each(len(picture.getbands()), self.fill_value))
            return _base.resampled(picture, lambda x: self._turned(x, angle, self.center, colour))
        array = self._array(picture, batches=False)
        center = self.center and tuple(np.add(self.center, 0.5))  # the middle of that pixel
        planes = np.atleast_3d(array).astype(np.float32).transpose(2, 0, 1)
        turned = np.dstack([
            np.asarray(self._turned(Image.fromarray(plane), angle, center, fill))
            for plane, fill in zip(planes, _for_each(len(planes), self.fill_value))
        ])  # fmt: skip
        if self.expand:  # Pillow rounds the new size up, and MindSpore to the nearest
            cos, sin = np.abs([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
            size = np.dot([[cos, sin], [sin, cos]], array.shape[:2]).round().astype(int)
            turned = CenterCrop(size)(turned)
        return _base.as_dtype(turned if array.ndim == 3 else turned[..., 0], array.dtype)

    def _turned(self, image: Image.Image, angle: float, center: Any, fill: Any) -> Image.Image:
        way = PILLOW_FILTERS[self.resample]
        return image.rotate(angle, way, self.expand, center, fillcolor=fill)


def _cropped(array: Any, corner: Any, size: tuple[int, int]) -> Any:
    top, left = corner
    return array[..., top : top + size[0], left : left + size[1], :]


def _colour(fill_value: Any) -> list[int]:
    levels = _base.several("fill_value", fill_value, (1, 3))
    whole = [whole_number("fill_value", level, least=0) for level in levels]
    _checks.number("fill_value", max(whole), 0, 255)
    return whole


def _for_each(channels: int, colour: list[int]) -> list[int]:
    return (colour * channels)[:channels]


__all__ = [
    "CenterCrop", "Pad", "RandomCrop", "RandomFlip", "RandomHorizontalFlip", "RandomRotation",
    "RandomVerticalFlip",
]  # fmt: skip
publish(globals())
