"""`keras.backend`: Keras's settings, and the `K.` functions of Keras 2."""

from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.dialects.tensorflow._creating import constant
from teachflow.dialects.tensorflow._elementwise import pow
from teachflow.dialects.tensorflow._joining import concat
from teachflow.dialects.tensorflow._reductions import argmax as _argmax
from teachflow.dialects.tensorflow._shaping import reshape, shape
from teachflow.dialects.tensorflow._variable import Variable as variable
from teachflow.dialects.tensorflow.keras import ops as _ops
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras._tensors import EPSILON, defaults, floatx
from teachflow.dialects.tensorflow.keras.utils import clear_session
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
def get_value(x: Any) -> Any: return np.array(x)[()]
def set_value(x: Any, value: Any) -> None: x.assign(value)
# fmt: on


def set_floatx(value: str) -> None:
    defaults["floatx"] = one_of("floatx", value, ["float16", "float32", "float64"])


def set_image_data_format(data_format: str) -> None:
    one_of("data_format", data_format, ["channels_last"])


eval, permute_dimensions = get_value, _ops.transpose
globals().update({name: x for name, x in vars(_ops).items() if name not in globals()})

publish_real(globals())
