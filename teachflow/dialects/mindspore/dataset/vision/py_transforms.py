"""MindSpore 1's name for the transforms of Pillow images. Two differ from those of `vision`."""

import typing as _typing

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.vision import _values
from teachflow.dialects.mindspore.dataset.vision.transforms import *


class Decode(_values.Decode):  # type: ignore[no-redef]
    """From the bytes of a file to a Pillow image."""

    def __init__(self) -> None:
        super().__init__(to_pil=True)


class Normalize(_values.Normalize):  # type: ignore[no-redef]
    """For [channels, height, width], which is what ToTensor gives."""

    def __init__(self, mean: _typing.Any, std: _typing.Any) -> None:
        super().__init__(mean, std, is_hwc=False)


publish(globals())
