"""`keras.activations`. Most are TensorFlow's own functions."""

from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._elementwise import sigmoid, softplus, tanh, unary  # noqa: F401
from teachflow.dialects.tensorflow._tensor import operation
from teachflow.dialects.tensorflow.keras._settings import find, publish_family
from teachflow.dialects.tensorflow.keras._tensors import floats
from teachflow.dialects.tensorflow.nn import gelu, log_softmax, relu6, softmax  # noqa: F401
from teachflow.ops import composites


def linear(x: Any) -> Any:
    return x


@operation
def relu(
    x: Any, negative_slope: float = 0.0, max_value: Any = None, threshold: float = 0.0
) -> Tensor:
    """x above the threshold, up to `max_value`, and a line of that slope below it."""
    x = floats(x)
    if negative_slope or threshold:
        x = ops.where(x > threshold, x, negative_slope * (x - threshold))
    else:
        x = ops.relu(x)
    return x if max_value is None else ops.minimum(x, max_value)


@operation
def leaky_relu(x: Any, negative_slope: float = 0.2) -> Tensor:
    return ops.leaky_relu(floats(x), float(negative_slope))


@operation
def elu(x: Any, alpha: float = 1.0) -> Tensor:
    return composites.elu(floats(x), alpha)


selu = unary("selu", lambda x: 1.05070098 * composites.elu(x, 1.67326324))
silu = swish = unary("silu", lambda x: x * ops.sigmoid(x))
mish = unary("mish", lambda x: x * ops.tanh(composites.softplus(x)))
softsign = unary("softsign", lambda x: x / (1 + abs(x)))
hard_sigmoid = unary("hard_sigmoid", lambda x: ops.clip(x / 6 + 0.5, 0, 1))
exponential = unary("exponential", ops.exp)


def get(identifier: Any) -> Any:
    """A function from its name. A layer, such as LeakyReLU(), may stand for one."""
    return linear if identifier is None else find(identifier, "activations", "layers")


publish_family(globals())
