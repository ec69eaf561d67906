"""mindspore.dataset.transforms, and the two modules where MindSpore 1 kept the same classes."""

# ruff: noqa: F401, F403  (whatever is imported here is public)

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.transforms import c_transforms, py_transforms, transforms
from teachflow.dialects.mindspore.dataset.transforms.transforms import *

publish(globals())
