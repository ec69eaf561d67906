"""Losses. Each takes predictions and targets, and gives their mean loss, or what `reduction` says.

Their maths is in `ops/weighted_losses.py`, which the dialects use too.
"""

from typing import Any

from teachflow.core.arguments import non_negative, one_of
from teachflow.core.errors import WrongTypeError, shape_text
from teachflow.core.naming import label_now
from teachflow.core.tensor import Tensor
from teachflow.nn.layer import Layer
from teachflow.nn.module import as_input
from teachflow.ops import weighted_losses
from teachflow.ops.composites import smooth_l1
from teachflow.ops.functions import as_dtype
from teachflow.ops.losses import binary_cross_entropy
from teachflow.ops.shapes import broadcast_shapes, fits, fix_for_shapes, require
from teachflow.ops.weighted_losses import reduced


class _Loss(Layer):
    def __init__(
        self, size_average: None = None, reduce: None = None, reduction: str = "mean"
    ) -> None:
        if size_average is not None or reduce is not None:
            raise WrongTypeError(
                f"{type(self).__name__} has no size_average or reduce, which PyTorch has retired.",
                "Give the settings by name, as in reduction='sum'.",
            )
        self.reduction = one_of("reduction", reduction, ["mean", "sum", "none"])

    def _paired(self, input: Tensor, target: Any) -> Tensor:
        """The targets, of which there is one for each prediction, in the predictions' dtype."""
        require("f", input)
        y = as_input(target)
        if not fits(y, input.shape):
            error = self._misfit(
                input,
                f"the predictions are {shape_text(input.shape)}, but the targets "
                f"{shape_text(y.shape)}.",
                fix_for_shapes(input.shape, y.shape),
            )
            error.operands.append((label_now(y) or "target", y.shape, y.dtype))
            raise error
        return as_dtype(y, input.dtype)


class MSELoss(_Loss):
    """(input − target)²"""

    def forward(self, input: Tensor, target: Any) -> Tensor:
        return weighted_losses.squared_error(input - self._paired(input, target), self.reduction)


class L1Loss(_Loss):
    """|input − target|"""

    def forward(self, input: Tensor, target: Any) -> Tensor:
        return reduced(abs(input - self._paired(input, target)), self.reduction)


class SmoothL1Loss(_Loss):
    """A parabola within `beta` of the target, and straight beyond."""

    def __init__(
        self,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
        beta: float = 1.0,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.beta = non_negative("beta", beta)

    def forward(self, input: Tensor, target: Any) -> Tensor:
        gap = input - self._paired(input, target)
        return reduced(smooth_l1(gap, self.beta) if self.beta else abs(gap), self.reduction)


class _WeightedLoss(_Loss):
    weight: Any

    def __init__(
        self,
        weight: Any = None,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)

    def _fitting(self, name: str, input: Tensor) -> Tensor | None:
        """A buffer of weights, which may stretch to the predictions, but must not stretch them."""
        if (weight := getattr(self, name)) is None:
            return None
        if not fits(input, broadcast_shapes(input.shape, weight.shape)):
            problem = f"{name} is {shape_text(weight.shape)}, which is more than the predictions."
            raise self._misfit(input, problem, "Give it their last sizes, or one number.")
        return as_dtype(weight.read(), input.dtype)


class BCELoss(_WeightedLoss):
    """The cross-entropy of yes-or-no questions, from probabilities such as Sigmoid gives."""

    threshold = 0.5  # above it, a prediction means yes

    def forward(self, input: Tensor, target: Any) -> Tensor:
        losses = binary_cross_entropy(input, self._paired(input, target))
        return reduced(losses, self.reduction, self._fitting("weight", input))


class BCEWithLogitsLoss(_WeightedLoss):
    """Sigmoid and BCELoss in one, which is more exact. A missed yes counts `pos_weight` times."""

    threshold = 0.0

    def __init__(
        self,
        weight: Any = None,
        size_average: None = None,
        reduce: None = None,
        reduction: str = "mean",
        pos_weight: Any = None,
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input: Tensor, target: Any) -> Tensor:
        targets, yes_weight = self._paired(input, target), self._fitting("pos_weight", input)
        losses = weighted_losses.weighted_sigmoid_cross_entropy(input, targets, yes_weight)
        return reduced(losses, self.reduction, self._fitting("weight", input))


class NLLLoss(_WeightedLoss):
    """Minus the label's log-probability, from such as LogSoftmax gives. Classes are axis 1."""

    def __init__(
        self,
        weight: Any = None,
        size_average: None = None,
        ignore_index: int = -100,
        reduce: None = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.ignore_index = ignore_index

    def forward(self, input: Tensor, target: Any) -> Tensor:
        settings = self.weight, self.ignore_index, self.reduction
        return weighted_losses.class_loss(input, as_input(target), *settings, are_logs=True)


class CrossEntropyLoss(_WeightedLoss):
    """−log(softmax(input)[label]). It takes raw scores, with the classes along axis 1.

    Targets are the numbers of classes, or floats: a probability for each class.
    """

    def __init__(
        self,
        weight: Any = None,
        size_average: None = None,
        ignore_index: int = -100,
        reduce: None = None,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(weight, size_average, reduce, reduction)
        self.ignore_index, self.label_smoothing = ignore_index, label_smoothing

    def forward(self, input: Tensor, target: Any) -> Tensor:
        labels = as_input(target)
        if input.dtype.kind != "f" and labels.dtype.kind == "f":
            raise WrongTypeError(
                f"CrossEntropyLoss: the scores are {input.dtype}, and the labels {labels.dtype}.",
                "The scores come first: loss(net(x), labels).",
            )
        if input.shape[1:2] == (1,) and labels.ndim == input.ndim:
            problem = "with one score for each sample, the loss is always 0."
            raise self._misfit(input, problem, "For yes or no, use nn.BCEWithLogitsLoss.", axis=1)
        settings = self.weight, self.ignore_index, self.reduction, self.label_smoothing
        return weighted_losses.class_loss(input, labels, *settings)
