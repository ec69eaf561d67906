"""The base of the picture transforms, which are functions of an array [height, width, channels].

A grey picture may lack the last axis, a batch adds one in front, and a Pillow image works too.
"""

from typing import Any

import numpy as np
from PIL import Image

from teachflow.data.sampling import next_seed
from teachflow.data.transforms import in_mode_of
from teachflow.dialects.mindspore.dataset import _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._transform import Transform
from teachflow.dialects.mindspore.dataset.config import _transform_stream


class PictureTransform(Transform):
    def __call__(self, *pictures: Any) -> Any:
        return self._apply(self._only(pictures))

    def _apply(self, picture: Any) -> Any:
        array = self._array(picture)
        changed = self._change(array[..., None])[..., 0] if array.ndim == 2 else self._change(array)
        if isinstance(picture, Image.Image):
            return in_mode_of(picture, changed)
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
    """Given several columns, such as a picture and its mask, it changes each in the same way."""

    def __call__(self, *pictures: Any) -> Any:
        seed, results = next_seed(_transform_stream), []
        for picture in pictures:
            self._rng = np.random.default_rng(seed)
            results.append(self._apply(picture))
        return results[0] if len(results) == 1 else tuple(results)
