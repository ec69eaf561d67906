"""`tf.compat`, of which teachflow has a little of `v1`."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.compat import v1

__all__ = ["v1"]
publish(globals())
