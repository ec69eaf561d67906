"""Keras 3, as `tf.keras` and as `keras`."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras import datasets, utils

__all__ = ["datasets", "utils"]
publish(globals())
