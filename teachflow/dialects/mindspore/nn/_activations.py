"""Which layers have no weights? The activations, Flatten and Dropout."""

from numbers import Real
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn._layer import Layer
from teachflow.dialects.mindspore.ops import functional as F


class _Plain(Layer):
    def __init__(self) -> None:
        super().__init__()


class Identity(_Plain):
    def construct(self, x: Any) -> Any:
        return x


class ReLU(_Plain):
    def construct(self, x: Any) -> Any:
        return F.relu(x)


class ReLU6(_Plain):
    def construct(self, x: Any) -> Any:
        return F.relu6(x)


class Sigmoid(_Plain):
    def construct(self, x: Any) -> Any:
        return F.sigmoid(x)


class Tanh(_Plain):
    def construct(self, x: Any) -> Any:
        return F.tanh(x)


class LeakyReLU(Layer):
    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = alpha

    def construct(self, x: Any) -> Any:
        return F.leaky_relu(x, self.alpha)


class ELU(Layer):
    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = alpha

    def construct(self, x: Any) -> Any:
        return F.elu(x, self.alpha)


class GELU(Layer):
    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        self.approximate = approximate

    def construct(self, x: Any) -> Any:
        return F.gelu(x, "tanh" if self.approximate else "none")


class Softmax(Layer):
    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, x: Any) -> Any:
        return F.softmax(x, self.axis)


class LogSoftmax(Layer):
    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, x: Any) -> Any:
        return F.log_softmax(x, self.axis)


class Flatten(Layer):
    """Each sample as one row."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def construct(self, x: Any) -> Any:
        return F.flatten(x, start_dim=self.start_dim, end_dim=self.end_dim)


class Dropout(Layer):
    """In training, zero elements at random: keep the share `keep_prob`, or drop the share `p`."""

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: Any = None) -> None:
        super().__init__()
        self.keep_prob, self.p, self._shown = keep_prob, p, ("keep_prob" if p is None else "p",)
        if not isinstance(keep_prob if p is None else p, Real):
            raise WrongTypeError(f"Dropout cannot have {self.extend_repr()}.", "Give it a number.")
        self._rate = 1 - keep_prob if p is None else p
        if not 0 <= self._rate < 1:
            raise UsageError(
                f"Dropout cannot have {self.extend_repr()}.",
                "It must keep some of the elements, and at most all.",
            )

    def construct(self, x: Any) -> Any:
        return F.dropout(x, self._rate) if self.training and self._rate else x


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
    "ELU", "GELU", "Dropout", "Flatten", "Identity", "LeakyReLU", "LogSoftmax", "ReLU", "ReLU6",
    "Sigmoid", "Softmax", "Tanh", "get_activation",
]  # fmt: skip
publish(globals())
