"""Where MindSpore 1 kept the transforms that it ran in C++."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.transforms.transforms import *

del RandomOrder  # noqa: F821  which it ran only in Python
publish(globals())
