"""mindspore.dataset.transforms, and the two modules where MindSpore 1 kept the same classes."""

import sys as _sys

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import vision
from teachflow.dialects.mindspore.dataset.transforms import c_transforms, py_transforms, transforms
from teachflow.dialects.mindspore.dataset.transforms.transforms import *

# Before MindSpore 1, `vision` and its modules were imported from here.
for _module in (vision, vision.c_transforms, vision.py_transforms):
    _sys.modules[_module.__name__.replace(".vision", ".transforms.vision")] = _module

publish(globals())
