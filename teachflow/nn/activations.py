"""The activations, and dropout. `inplace` is accepted, but a tensor never changes."""

from teachflow import ops
from teachflow.core.arguments import non_negative, one_of
from teachflow.core.errors import UsageError, shape_text
from teachflow.core.session import default_stream
from teachflow.core.tensor import Tensor
from teachflow.nn.layer import Layer
from teachflow.ops import composites
from teachflow.ops.masks import dropout_mask


class _Activation(Layer):
    def __init__(self, inplace: bool = False) -> None:
        self.inplace = inplace

    def extra_repr(self) -> str:
        return ", ".join(filter(None, [super().extra_repr(), "inplace=True" * bool(self.inplace)]))


class ReLU(_Activation):
    """max(x, 0)"""

    def forward(self, input: Tensor) -> Tensor:
        return ops.relu(input)


class ReLU6(_Activation):
    """min(max(x, 0), 6)"""

    def forward(self, input: Tensor) -> Tensor:
        return ops.clip(input, 0, 6)


class LeakyReLU(_Activation):
    """x if x > 0, else negative_slope · x"""

    _shown = "negative_slope"

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, input: Tensor) -> Tensor:
        return ops.leaky_relu(input, self.negative_slope)


class ELU(_Activation):
    """x if x > 0, else alpha · (exp(x) − 1)"""

    _shown = "alpha"

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        self.alpha, self.inplace = alpha, inplace

    def forward(self, input: Tensor) -> Tensor:
        return composites.elu(input, self.alpha)


class SiLU(_Activation):
    """x · sigmoid(x)"""

    def forward(self, input: Tensor) -> Tensor:
        return input * ops.sigmoid(input)


class GELU(Layer):
    """x times the chance that a normal number is less than x. "tanh" is GPT-2's shortcut."""

    def __init__(self, approximate: str = "none") -> None:
        self.approximate = one_of("approximate", approximate, ["none", "tanh"])

    def forward(self, input: Tensor) -> Tensor:
        return ops.gelu(input, self.approximate == "tanh")

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"


class Sigmoid(Layer):
    """1 / (1 + exp(−x))"""

    def forward(self, input: Tensor) -> Tensor:
        return ops.sigmoid(input)


class Tanh(Layer):
    """tanh(x)"""

    def forward(self, input: Tensor) -> Tensor:
        return ops.tanh(input)


class Softplus(Layer):
    """log(1 + exp(beta · x)) / beta, or x where beta · x is above the threshold."""

    _shown = "beta threshold"

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        self.beta, self.threshold = beta, threshold

    def forward(self, input: Tensor) -> Tensor:
        scaled = input * self.beta
        return ops.where(scaled > self.threshold, input, composites.softplus(scaled) / self.beta)


class Softmax(Layer):
    """Scores as probabilities that add up to 1 along the axis `dim`."""

    _shown = "dim"

    def __init__(self, dim: int | None = None) -> None:
        self.dim = dim

    def _axis(self, x: Tensor) -> int:
        """Given no `dim`, PyTorch guesses that the axes are those of a picture, or of a batch."""
        return int(x.ndim not in (0, 1, 3)) if self.dim is None else self.dim

    def forward(self, input: Tensor) -> Tensor:
        return ops.softmax(input, self._axis(input))


class LogSoftmax(Softmax):
    """The logarithm of Softmax, which stays exact where a probability would round to 0."""

    def forward(self, input: Tensor) -> Tensor:
        return ops.log_softmax(input, self._axis(input))


class Dropout(Layer):
    """In training, it zeroes each element with probability `p`, and divides the rest by 1 − p."""

    _shown = "p inplace"

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        if non_negative("p", p) > 1:
            raise UsageError(f"p is a probability, so it cannot be {p}.", "For 20%, write 0.2.")
        self.p, self.inplace = p, inplace

    def forward(self, input: Tensor) -> Tensor:
        return ops.dropout(input, self.p) if self.training and self.p else input


class Dropout2d(Dropout):
    """Dropout of whole channels, in (batch, channels, height, width)."""

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim != 4:
            problem = f"it takes [batch, channels, height, width], not {shape_text(input.shape)}."
            raise self._misfit(input, problem, "For other shapes, use nn.Dropout.")
        if not self.training:
            return input
        return input * dropout_mask(input[:, :, :1, :1], self.p, True, True, default_stream)
