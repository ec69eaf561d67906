"""Every picture transform. `vision` has them too, and so do the two modules of MindSpore 1."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.vision._geometry import (
    Border,
    CenterCrop,
    Pad,
    RandomCrop,
    RandomHorizontalFlip,
    RandomRotation,
    RandomVerticalFlip,
)  # fmt: skip
from teachflow.dialects.mindspore.dataset.vision._resizing import Inter, RandomResizedCrop, Resize
from teachflow.dialects.mindspore.dataset.vision._values import (
    HWC2CHW,
    Decode,
    Grayscale,
    Normalize,
    RandomColorAdjust,
    Rescale,
    ToNumpy,
    ToPIL,
    ToTensor,
)  # fmt: skip

__all__ = [
    "HWC2CHW", "Border", "CenterCrop", "Decode", "Grayscale", "Inter", "Normalize", "Pad",
    "RandomColorAdjust", "RandomCrop", "RandomHorizontalFlip", "RandomResizedCrop",
    "RandomRotation", "RandomVerticalFlip", "Rescale", "Resize", "ToNumpy", "ToPIL", "ToTensor",
]  # fmt: skip
publish(globals())
