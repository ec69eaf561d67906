"""MindSpore 1's name for the transforms of arrays."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.vision import _values
from teachflow.dialects.mindspore.dataset.vision.transforms import *
from teachflow.dialects.surface import refuse_unless_default as _refuse_unless_default


class Decode(_values.Decode):  # type: ignore[no-redef]
    def __init__(self, rgb: bool = True) -> None:
        _refuse_unless_default("Decode", rgb=(rgb, True))
        super().__init__()


publish(globals())
