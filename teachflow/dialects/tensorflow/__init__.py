"""TensorFlow 2. Start with `_tensor.py`."""

# isort: skip_file

from teachflow.dialects.tensorflow import config, dtypes, errors, nest, random
from teachflow.dialects.tensorflow import data, linalg, math, nn, strings
from teachflow.dialects.tensorflow import compat, image, io, summary, test, version
from teachflow.dialects.tensorflow._creating import *
from teachflow.dialects.tensorflow._elementwise import (
    abs, add, clip_by_value, cos, divide, equal, exp, floor, greater, greater_equal, less,
    less_equal, logical_and, logical_not, logical_or, maximum, minimum, multiply, negative,
    not_equal, pow, round, sigmoid, sign, sin, sqrt, square, subtract, tanh, truediv,
)  # fmt: skip
from teachflow.dialects.tensorflow._joining import *
from teachflow.dialects.tensorflow._joining import add_n
from teachflow.dialects.tensorflow._module import Module
from teachflow.dialects.tensorflow._norms import clip_by_global_norm, clip_by_norm, norm
from teachflow.dialects.tensorflow._printing import print
from teachflow.dialects.tensorflow._reductions import (
    argmax, argmin, cumsum, reduce_all, reduce_any, reduce_max, reduce_mean, reduce_min,
    reduce_prod, reduce_sum,
)  # fmt: skip
from teachflow.dialects.tensorflow._repeating import *
from teachflow.dialects.tensorflow._selecting import *
from teachflow.dialects.tensorflow._shaping import *
from teachflow.dialects.tensorflow.linalg import einsum, matmul, tensordot
from teachflow.dialects.tensorflow._function import function
from teachflow.dialects.tensorflow._graphs import Graph
from teachflow.dialects.tensorflow._tensor_array import TensorArray
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._python_calls import numpy_function, py_function
from teachflow.dialects.tensorflow._scopes import device, name_scope
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tape import GradientTape, IndexedSlices, UnconnectedGradients
from teachflow.dialects.tensorflow._tensor import (
    Tensor,
    convert_to_tensor,
    executing_eagerly,
    is_tensor,
)
from teachflow.dialects.tensorflow._tracing import cond, init_scope, map_fn, while_loop
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.dtypes import *
from teachflow.dialects.tensorflow import keras, train
from teachflow.dialects.tensorflow.keras import initializers, losses, metrics, optimizers

__version__ = version.VERSION
newaxis = None
zeros_initializer, ones_initializer = initializers.Zeros, initializers.Ones
random_normal_initializer = initializers.RandomNormal
random_uniform_initializer = initializers.RandomUniform
constant_initializer = initializers.Constant
vars(dtypes)["cast"] = globals()["cast"]  # it needs Tensor, which needs dtypes first

# Whatever is imported above is public, so a new name needs only its import.
__all__ = [name for name in dir() if not name.startswith("_") and name != "publish"]
publish(globals())
