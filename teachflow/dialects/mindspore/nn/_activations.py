"""The layers that have no weights: the activations, Flatten and Dropout."""

from numbers import Real
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import unwrap
from teachflow.dialects.mindspore.nn._layer import Applying, Layer
from teachflow.dialects.mindspore.ops import functional as F
from teachflow.ops.windows import check_pictures


class Identity(Applying, function=lambda x: x): ...


class ReLU(Applying, function=F.relu): ...


class ReLU6(Applying, function=F.relu6): ...


class Sigmoid(Applying, function=F.sigmoid): ...


class Tanh(Applying, function=F.tanh): ...


class SiLU(Applying, function=F.silu): ...


class LeakyReLU(Applying, function=F.leaky_relu):
    alpha: float = 0.2


class ELU(Applying, function=F.elu):
    alpha: float = 1.0


class GELU(Layer):
    approximate: bool = True

    def construct(self, x: Any) -> Any:
        return F.gelu(x, "tanh" if self.approximate else "none")


class Softmax(Applying, function=F.softmax):
    axis: int = -1


class LogSoftmax(Applying, function=F.log_softmax):
    axis: int = -1


class Flatten(Applying, function=F.flatten):
    """Each sample as one row."""

    start_dim: int = 1
    end_dim: int = -1


class Dropout(Layer):
    """In training, zero elements at random: keep the fraction `keep_prob`, or drop `p`."""

    keep_prob: float = 0.5
    p: float | None = None
    dtype: Any = None

    def __post_init__(self) -> None:
        self._shown = "keep_prob" if self.p is None else "p"
        if not isinstance(getattr(self, self._shown), Real):
            raise WrongTypeError(f"Dropout cannot have {self.extend_repr()}.", "Give it a number.")
        self._rate = 1 - self.keep_prob if self.p is None else self.p
        if not 0 <= self._rate < 1:
            raise UsageError(
                f"Dropout cannot have {self.extend_repr()}.",
                "It must keep some of the elements, and at most all.",
            )

    def construct(self, x: Any) -> Any:
        return F.dropout(x, self._rate) if self.training and self._rate else x


class Dropout2d(Layer):
    """In training, zero whole channels of a picture at random."""

    p: float = 0.5

    def construct(self, x: Any) -> Any:
        check_pictures(unwrap(x))
        return x * F.dropout(F.ones_like(x[:, :, :1, :1]), self.p) if self.training else x


_BY_NAME = {
    kind.__name__.lower(): kind
    for kind in (ReLU, ReLU6, Sigmoid, Tanh, LeakyReLU, ELU, GELU, Softmax, LogSoftmax)
}


def get_activation(name: Any) -> Any:
    """A new activation layer, by its name. A Cell, a primitive or None is returned as it is."""
    if isinstance(name, str):
        return _BY_NAME[one_of("activation", name, _BY_NAME)]()
    if isinstance(name, type) or not (name is None or callable(name)):
        raise WrongTypeError(f"{name!r:.60} is no activation.", "Write 'relu' or nn.ReLU().")
    return name


__all__ = [
    "ELU", "GELU", "Dropout", "Dropout2d", "Flatten", "Identity", "LeakyReLU", "LogSoftmax", "ReLU",
    "ReLU6", "SiLU", "Sigmoid", "Softmax", "Tanh", "get_activation",
]  # fmt: skip
publish(globals())
