"""The transforms that move pixels: padding, cropping, flipping and rotating."""

from enum import StrEnum
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import flag, interval, one_of, real_number, several, whole_number
from teachflow.data import transforms
from teachflow.data.pictures import height_and_width, pixel_counts
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._checks import DatasetError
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
        self.padding = (pixel_counts("padding", padding, (1, 2, 4), least=0) * 4)[:4]
        self.fill_value = _colour(fill_value)
        self.padding_mode = Border(one_of("padding_mode", padding_mode, list(Border)))

    def _change(self, array: Any) -> Any:
        return transforms.pad(array, self.padding, self.padding_mode.value, self.fill_value)


class CenterCrop(PictureTransform):
    """The middle of the picture, with black around it if the picture is too small."""

    def __init__(self, size: Any) -> None:
        self.size = height_and_width(size)

    def _apply(self, picture: Any) -> Any:
        if not isinstance(picture, Image.Image):
            return super()._apply(picture)
        rows, columns = self.size  # for these MindSpore rounds a half pixel to even, and not down
        top, left = round((picture.height - rows) / 2), round((picture.width - columns) / 2)
        return picture.crop((left, top, left + columns, top + rows))

    def _change(self, array: Any) -> Any:
        return transforms.center_crop(array, self.size)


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
        self.size = height_and_width(size)
        self.pad_if_needed = flag("pad_if_needed", pad_if_needed)
        self._pad = Pad(0 if padding is None else padding, fill_value, padding_mode)

    def _change(self, array: Any) -> Any:
        array = self._pad._change(array)
        tall, wide = transforms.shortfall(array, self.size)
        if tall or wide:
            if not self.pad_if_needed:
                raise DatasetError(
                    f"RandomCrop cannot cut {list(self.size)} out of {list(array.shape[-3:-1])}.",
                    "Resize the picture first, or pass pad_if_needed=True. Crop before HWC2CHW.",
                )
            array = Pad([wide, tall], self._pad.fill_value, self._pad.padding_mode)._change(array)
        return transforms.random_crop(array, self.size, self._rng)


class RandomFlip(RandomTransform):
    _axis: int

    def __init__(self, prob: float = 0.5) -> None:
        self.prob = real_number("prob", prob, 0, 1)

    def _change(self, array: Any) -> Any:
        return np.flip(array, self._axis) if self._rng.random() < self.prob else array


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
        if len(ends := several("degrees", degrees, (1, 2))) == 1:
            ends = [-real_number("degrees", ends[0], 0), ends[0]]
        self.degrees = interval("degrees", ends, -1e38)
        ways = [Inter.NEAREST, Inter.BILINEAR, Inter.BICUBIC]
        self.resample = Inter(one_of("resample", resample, ways))
        self.expand, self.fill_value = flag("expand", expand), _colour(fill_value)
        self.center: Any = center and tuple(
            real_number("center", one) for one in several("center", center, [2])
        )

    def _apply(self, picture: Any) -> Any:
        degrees, way = self._rng.uniform(*self.degrees), PILLOW_FILTERS[self.resample]
        how = degrees, way, self.expand, self.center
        if isinstance(picture, Image.Image):
            colour = tuple(np.resize(self.fill_value, len(picture.getbands())).tolist())
            return transforms.resampled(picture, lambda image: image.rotate(*how, fillcolor=colour))
        array = self._array(picture, batches=False)
        turned = transforms.rotate(np.atleast_3d(array), *how, self.fill_value)
        return turned if array.ndim == 3 else turned[..., 0]


def _colour(fill_value: Any) -> list[int]:
    levels = several("fill_value", fill_value, (1, 3))
    whole = [whole_number("fill_value", level, least=0) for level in levels]
    real_number("fill_value", max(whole), 0, 255)
    return whole


__all__ = [
    "Border", "CenterCrop", "Pad", "RandomCrop", "RandomHorizontalFlip", "RandomRotation",
    "RandomVerticalFlip",
]  # fmt: skip
publish(globals())
