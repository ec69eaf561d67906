"""TensorFlow 2, without Keras. Start with `_tensor.py`."""

from teachflow.dialects.tensorflow import config, dtypes, errors, nest, random
from teachflow.dialects.tensorflow._creating import constant
from teachflow.dialects.tensorflow._function import Graph, function
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._scopes import device, name_scope
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tape import GradientTape, IndexedSlices, UnconnectedGradients
from teachflow.dialects.tensorflow._tensor import (
    Tensor,
    convert_to_tensor,
    executing_eagerly,
    is_tensor,
)
from teachflow.dialects.tensorflow._tracing import cond, init_scope, while_loop
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.dtypes import *

__version__ = "2.22.0"
newaxis = None

# Whatever is imported above is public, so a new name needs only its import.
__all__ = [name for name in dir() if not name.startswith("_") and name != "publish"]
publish(globals())
