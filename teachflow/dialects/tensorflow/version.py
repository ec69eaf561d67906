"""The version of TensorFlow that this dialect follows."""

from teachflow.dialects.tensorflow._names import publish

VERSION = "2.22.0"

__all__ = ["VERSION"]
publish(globals())
