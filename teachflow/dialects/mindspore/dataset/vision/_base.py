"""What is a picture transform? A function of an array [height, width, channels].

A grey picture may lack the last axis, a batch adds one in front, and a Pillow image works too.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import brief, whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._names import missing_attribute
from teachflow.dialects.mindspore.dataset import _checks, _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset.config import _transform_dice

LONGEST_SIDE = 16_384


class PictureTransform:
    def __call__(self, *pictures: Any) -> Any:
        if len(pictures) != 1:
            raise DatasetError(
                f"{type(self).__name__} takes one picture, but got {len(pictures)}.",
                'Name the column that holds it: input_columns="image".',
            )
        return self._apply(*pictures)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, name)

    def _apply(self, picture: Any) -> Any:
        array = self._array(picture)
        changed = self._change(array[..., None])[..., 0] if array.ndim == 2 else self._change(array)
        if isinstance(picture, Image.Image):
            return _in_mode_of(picture, changed)
        return np.array(changed, order="C")

    def _change(self, array: Any) -> Any:
        """`array` is [..., height, width, channels]."""
        raise NotImplementedError

    def _array(self, picture: Any, batches: bool = True) -> Any:
        array = picture if isinstance(picture, np.ndarray) else _rows.to_array(picture)
        rank = np.ndim(array)
        if rank < 2 or array.dtype.kind not in "biuf" or not array.size or rank > 3 + batches:
            raise DatasetError(
                f"{type(self).__name__} needs a picture, numbers of shape [height, width] or "
                f"[height, width, channels], but got the shape {list(np.shape(array))}.",
                "If those are a file's bytes, put vision.Decode() first, or pass decode=True."
                if rank == 1
                else 'Map it over the column "image", and before batch.',
            )
        return array


class RandomTransform(PictureTransform):
    """Given several columns, such as a picture and its mask, the dice fall the same for each."""

    def __call__(self, *pictures: Any) -> Any:
        seed, results = _transform_dice.new_seed(), []
        for picture in pictures:
            self._dice = np.random.default_rng(seed)
            results.append(self._apply(picture))
        return results[0] if len(results) == 1 else tuple(results)


def _in_mode_of(picture: Image.Image, array: Any) -> Image.Image:
    """The numbers alone do not tell CMYK from RGBA, or a palette's indices from greys."""
    if array.dtype != np.uint8:
        return Image.fromarray(array)
    result = Image.frombytes(picture.mode, array.shape[1::-1], array.tobytes())
    if picture.palette:
        result.putpalette(picture.getpalette() or [])
    return result


def resampled(picture: Image.Image, change: Callable[[Image.Image], Image.Image]) -> Image.Image:
    """Pillow garbles 16-bit pixels when it mixes them, so they are changed as floats."""
    if not picture.mode.startswith("I;16"):
        return change(picture)
    floats = Image.fromarray(np.asarray(picture, np.float32))
    return Image.fromarray(as_dtype(np.asarray(change(floats)), np.dtype("uint16")))


def several(name: str, value: Any, counts: Sequence[int]) -> list[Any]:
    """A list of one of these lengths. A number by itself is a list of one."""
    listed = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if len(listed) not in counts:
        raise WrongTypeError(
            f"{name} is {brief(value)}.", f"Give {' or '.join(map(str, counts))} numbers."
        )
    return listed


def pixel_counts(name: str, value: Any, counts: Sequence[int], least: int = 1) -> list[int]:
    listed = [whole_number(name, one, least) for one in several(name, value, counts)]
    if max(listed) > LONGEST_SIDE:
        raise UsageError(f"{name} is {value}.", f"Keep it within {LONGEST_SIDE:,} pixels.")
    return listed


def height_and_width(size: Any) -> tuple[int, int]:
    sides = pixel_counts("size", size, (1, 2))
    return sides[0], sides[-1]


def interval(name: str, value: Any, least: float, most: float = 1e38) -> tuple[float, float]:
    low, high = (_checks.number(name, end, least, most) for end in several(name, value, [2]))
    if low > high:
        raise UsageError(f"{name} is {value}.", "Put the smaller number first.")
    return low, high


def as_dtype(values: Any, dtype: Any) -> Any:
    """Back to a picture's own dtype, rounding and saturating if that holds whole numbers."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = np.minimum(np.maximum(np.floor(values + 0.5), limits.min), limits.max)
    return values.astype(dtype)
