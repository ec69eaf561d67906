"""`tf.compat`, of which teachflow has a little of `v1`. `v2` is TensorFlow itself."""

import sys

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.compat import v1

v2 = sys.modules[f"{__name__}.v2"] = sys.modules["teachflow.dialects.tensorflow"]

__all__ = ["v1", "v2"]
publish(globals())
