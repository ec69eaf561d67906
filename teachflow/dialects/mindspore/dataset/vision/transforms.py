"""Every picture transform. `vision` has them too, and so do the two modules of MindSpore 1."""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset.vision._geometry import *
from teachflow.dialects.mindspore.dataset.vision._resizing import *
from teachflow.dialects.mindspore.dataset.vision._values import *

publish(globals())
