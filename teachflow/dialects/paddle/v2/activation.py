"""The activations, one of which a layer applies last of all: `act=Relu()`."""

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish

__all__ = [
    "Abs", "Exp", "Identity", "Linear", "Log", "Relu", "STanh", "SequenceSoftmax", "Sigmoid",
    "Softmax", "Sqrt", "Square", "Tanh",
]  # fmt: skip


class Activation:
    name: str  # of the core's op

    def __call__(self, x: Tensor, lengths: Tensor | None) -> Tensor:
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


class SequenceSoftmax(Activation):
    """Turns a score for each token into weights that add up to 1 in each sequence."""

    name = "sequence_softmax"

    def __call__(self, x: Tensor, lengths: Tensor | None) -> Tensor:
        if lengths is None or x.shape[1] != 1:
            raise UsageError("SequenceSoftmax needs a sequence of size 1.", "Use Softmax.")
        return ops.sequence_softmax(x, lengths)


class STanh(Activation):
    """A tanh that is scaled to give ±1 at ±1."""

    name = "stanh"

    def __call__(self, x: Tensor, lengths: Tensor | None) -> Tensor:
        return 1.7159 * ops.tanh(x * (2 / 3))


Abs, Exp, Log, Sqrt, Square = (
    type(name, (Activation,), {"name": name.lower(), "__doc__": f"Applies {name.lower()}."})
    for name in ["Abs", "Exp", "Log", "Sqrt", "Square"]
)
Identity = Linear
publish(globals())
