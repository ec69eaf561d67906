"""`keras.utils`: the helpers around a model."""

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import get_file

__all__ = ["get_file"]
publish(globals())
