"""The activations, one of which a layer applies last of all: `act=Relu()`."""

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish

__all__ = ["Identity", "Linear", "Relu", "Sigmoid", "Softmax", "Tanh"]


class Activation:
    name: str  # of the core's op

    def __call__(self, x: Tensor) -> Tensor:
        return x if self.name == "identity" else getattr(ops, self.name)(x)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Linear(Activation):
    """Leaves the numbers as they are."""

    name = "identity"


class Tanh(Activation):
    """Squashes each number into -1 to 1."""

    name = "tanh"


class Sigmoid(Activation):
    """Squashes each number into 0 to 1."""

    name = "sigmoid"


class Relu(Activation):
    """Turns negative numbers into 0."""

    name = "relu"


class Softmax(Activation):
    """Turns each row into probabilities."""

    name = "softmax"


Identity = Linear
publish(globals())
