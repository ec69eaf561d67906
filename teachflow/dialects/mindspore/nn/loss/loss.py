"""What is a loss Cell? It takes predictions and labels, and says how far apart they are."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import operation, unwrap
from teachflow.dialects.mindspore.nn._layer import Layer
from teachflow.dialects.mindspore.ops import functional as F
from teachflow.dialects.mindspore.ops._losses import matched, reduced


class LossBase(Layer):
    """For a loss of your own, write `construct(self, logits, labels)` and end with `get_loss`."""

    def __init__(self, reduction: str | None = "mean") -> None:
        super().__init__()
        self.reduction = one_of("reduction", reduction or "none", ["mean", "sum", "none"])

    def get_axis(self, x: Any) -> tuple[int, ...]:
        return tuple(range(F.rank(x)))

    @operation
    def get_loss(self, x: Any, weights: Any = None) -> Any:
        """The mean or the sum of the losses, or all of them, as `reduction` says."""
        return reduced(unwrap(x), self.reduction, weights)


class MSELoss(LossBase):
    def construct(self, logits: Any, labels: Any) -> Any:
        return F.mse_loss(logits, labels, self.reduction)


class L1Loss(LossBase):
    def construct(self, logits: Any, labels: Any) -> Any:
        return F.l1_loss(logits, labels, self.reduction)


class SmoothL1Loss(LossBase):
    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = beta

    def construct(self, logits: Any, labels: Any) -> Any:
        return F.smooth_l1_loss(logits, labels, self.beta, self.reduction)


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The labels are rows of probabilities or, if `sparse`, the numbers of classes."""

    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = sparse

    def construct(self, logits: Any, labels: Any) -> Any:
        scores, targets = unwrap(logits), unwrap(labels)
        are_classes = targets.dtype.kind in "iu" and targets.shape == scores.shape[:-1]
        if not (are_classes if self.sparse else targets.shape == scores.shape):
            raise ShapeError(
                f"With sparse={self.sparse}, labels of {labels.dtype} and shape {labels.shape} do "
                f"not fit logits of shape {logits.shape}.",
                "sparse=True takes one whole number for each row, and sparse=False one-hot rows.",
            )
        operands = (scores, targets) if self.sparse else matched(scores, targets)
        return reduced(ops.softmax_with_cross_entropy(operands[0], operands[1])[0], self.reduction)


class CrossEntropyLoss(LossBase):
    def __init__(
        self,
        weight: Any = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index, self.label_smoothing = weight, ignore_index, label_smoothing

    def construct(self, logits: Any, labels: Any) -> Any:
        settings = self.weight, self.ignore_index, self.reduction, self.label_smoothing
        return F.cross_entropy(logits, labels, *settings)


class NLLLoss(LossBase):
    """For log-probabilities, such as LogSoftmax gives."""

    def __init__(
        self, weight: Any = None, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, ignore_index

    def construct(self, logits: Any, labels: Any) -> Any:
        return F.nll_loss(logits, labels, self.weight, self.ignore_index, self.reduction)


class BCELoss(LossBase):
    """For probabilities, such as Sigmoid gives."""

    def __init__(self, weight: Any = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, logits: Any, labels: Any) -> Any:
        return F.binary_cross_entropy(logits, labels, self.weight, self.reduction)


class BCEWithLogitsLoss(LossBase):
    def __init__(self, reduction: str = "mean", weight: Any = None, pos_weight: Any = None) -> None:
        super().__init__(reduction)
        self.weight, self.pos_weight = weight, pos_weight

    def construct(self, logits: Any, labels: Any) -> Any:
        settings = self.weight, self.pos_weight, self.reduction
        return F.binary_cross_entropy_with_logits(logits, labels, *settings)


MAELoss = L1Loss
_Loss = LossBase  # its name in MindSpore 1.0

__all__ = [
    "BCELoss", "BCEWithLogitsLoss", "CrossEntropyLoss", "L1Loss", "LossBase", "MAELoss", "MSELoss",
    "NLLLoss", "SmoothL1Loss", "SoftmaxCrossEntropyWithLogits",
]  # fmt: skip
publish(globals())
