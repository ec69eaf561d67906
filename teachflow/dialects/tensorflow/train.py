"""`tf.train`: the messages of TFRecords."""

from teachflow.dialects.tensorflow._examples import (
    BytesList,
    Example,
    Feature,
    Features,
    FloatList,
    Int64List,
)
from teachflow.dialects.tensorflow._names import publish

__all__ = ["BytesList", "Example", "Feature", "Features", "FloatList", "Int64List"]
publish(globals())
