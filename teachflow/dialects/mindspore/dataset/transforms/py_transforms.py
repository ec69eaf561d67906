"""Where MindSpore 1 kept the transforms that it ran in Python."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.transforms.transforms import (
    Compose,
    RandomApply,
    RandomChoice,
    RandomOrder,
)

publish(globals())
