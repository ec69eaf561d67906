"""mindspore.dataset.vision: transforms of pictures, to call or to hand to `map`.

Start with `_base.py`.
"""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.vision import c_transforms, py_transforms, transforms
from teachflow.dialects.mindspore.dataset.vision.transforms import *

publish(globals())
