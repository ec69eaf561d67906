"""`keras.backend`: Keras's settings, and the `K.` functions of Keras 2."""

from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.dialects.tensorflow import _creating, _shaping
from teachflow.dialects.tensorflow._elementwise import pow
from teachflow.dialects.tensorflow._joining import concat
from teachflow.dialects.tensorflow._reductions import argmax as _argmax
from teachflow.dialects.tensorflow._shaping import reshape
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.keras import ops as _ops
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras._tensors import EPSILON, defaults, floatx
from teachflow.dialects.tensorflow.keras.utils import clear_session
from teachflow.dialects.tensorflow.linalg import tensordot
from teachflow.dialects.tensorflow.random import normal as random_normal
from teachflow.dialects.tensorflow.random import uniform as random_uniform


# fmt: off
def backend() -> str: return "tensorflow"
def epsilon() -> float: return EPSILON
def image_data_format() -> str: return "channels_last"
def int_shape(x: Any) -> tuple[Any, ...]: return tuple(x.shape)
def flatten(x: Any) -> Any: return reshape(x, [-1])
def concatenate(tensors: Any, axis: int = -1) -> Any: return concat(tensors, axis)
def argmax(x: Any, axis: int = -1) -> Any: return _argmax(x, axis)
def expand_dims(x: Any, axis: int = -1) -> Any: return _shaping.expand_dims(x, axis)
def get_value(x: Any) -> Any: return np.array(x)[()]
def set_value(x: Any, value: Any) -> None: x.assign(value)
# fmt: on


def constant(value: Any, dtype: Any = None, shape: Any = None, name: Any = None) -> Any:
    return _creating.constant(value, dtype or floatx(), shape, name=name)


def variable(value: Any, dtype: Any = None, name: Any = None) -> Any:
    return Variable(value, dtype=dtype or floatx(), name=name)


def dot(x: Any, y: Any) -> Any:
    """As NumPy's: it pairs every sample of a batch with every other."""
    return _ops.matmul(x, y) if len(y.shape) < 3 else tensordot(x, y, [[-1], [-2]])


def set_floatx(value: str) -> None:
    defaults["floatx"] = one_of("floatx", value, ["float16", "float32", "float64"])


def set_image_data_format(data_format: str) -> None:
    one_of("data_format", data_format, ["channels_last"])


eval, permute_dimensions, shape = get_value, _ops.transpose, _shaping.shape
_SAME = """abs arange cast clip cos equal exp greater less log max maximum mean min minimum
    not_equal one_hot ones ones_like prod relu round sigmoid sign sin softmax sqrt square squeeze
    stack std stop_gradient sum tanh tile transpose var zeros zeros_like"""
globals().update({name: vars(_ops)[name] for name in _SAME.split()})

publish_real(globals())
