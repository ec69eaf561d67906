"""Keras 3, as `tf.keras` and as `keras`."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras import utils

__all__ = ["utils"]
publish(globals())
