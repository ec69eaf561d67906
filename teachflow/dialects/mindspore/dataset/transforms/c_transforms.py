"""Where MindSpore 1 kept the transforms that it ran in C++."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.transforms.transforms import (
    Compose,
    Concatenate,
    Duplicate,
    Fill,
    Mask,
    OneHot,
    PadEnd,
    RandomApply,
    RandomChoice,
    Relational,
    Slice,
    TypeCast,
)

__all__ = [
    "Compose", "Concatenate", "Duplicate", "Fill", "Mask", "OneHot", "PadEnd", "RandomApply",
    "RandomChoice", "Relational", "Slice", "TypeCast",
]  # fmt: skip
publish(globals())
