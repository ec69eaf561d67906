"""The loss Cells, which take predictions and labels and say how far apart they are."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import operation, unwrap
from teachflow.dialects.mindspore.nn._layer import Layer
from teachflow.dialects.mindspore.ops import functional as F
from teachflow.dialects.mindspore.ops._losses import matched, reduced
from teachflow.ops.classes import fix_for_labels


class LossBase(Layer):
    """For a loss of your own, write `construct(self, logits, labels)` and end with `get_loss`."""

    def __init__(self, reduction: str | None = "mean") -> None:
        super().__init__()
        self.reduction: Any = reduction
        LossBase.__post_init__(self)

    def __post_init__(self) -> None:
        self.reduction = one_of("reduction", self.reduction or "none", ["mean", "sum", "none"])

    def get_axis(self, x: Any) -> tuple[int, ...]:
        return tuple(range(F.rank(x)))

    @operation
    def get_loss(self, x: Any, weights: Any = None) -> Any:
        """The mean or the sum of the losses, or all of them, as `reduction` says."""
        return reduced(unwrap(x), self.reduction, weights)


class _Applying(LossBase):
    def construct(self, logits: Any, labels: Any) -> Any:
        return self._applied(logits, labels)


class MSELoss(_Applying, function=F.mse_loss):
    reduction: str = "mean"


class L1Loss(_Applying, function=F.l1_loss):
    reduction: str = "mean"


class SmoothL1Loss(_Applying, function=F.smooth_l1_loss):
    beta: float = 1.0
    reduction: str = "none"


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The labels are rows of probabilities or, if `sparse`, the numbers of classes."""

    sparse: bool = False
    reduction: str = "none"

    def construct(self, logits: Any, labels: Any) -> Any:
        scores, targets = unwrap(logits), unwrap(labels)
        are_classes = targets.dtype.kind in "iu" and targets.shape == scores.shape[:-1]
        if not (are_classes if self.sparse else targets.shape == scores.shape):
            raise ShapeError(
                f"With sparse={self.sparse}, labels of {labels.dtype} and shape {labels.shape} do "
                f"not fit logits of shape {logits.shape}.",
                (self.sparse and fix_for_labels(scores, targets, "Write sparse=False", "MSELoss"))
                or "sparse=True takes one whole number for each row, sparse=False one-hot rows.",
            )
        operands = (scores, targets) if self.sparse else matched(scores, targets)
        return reduced(ops.softmax_with_cross_entropy(operands[0], operands[1])[0], self.reduction)


class NLLLoss(_Applying, function=F.nll_loss):
    """For log-probabilities, such as LogSoftmax gives."""

    weight: Any = None
    ignore_index: int = -100
    reduction: str = "mean"


class CrossEntropyLoss(_Applying, function=F.cross_entropy):
    weight: Any = None
    ignore_index: int = -100
    reduction: str = "mean"
    label_smoothing: float = 0.0


class BCELoss(_Applying, function=F.binary_cross_entropy):
    """For probabilities, such as Sigmoid gives."""

    weight: Any = None
    reduction: str = "mean"


class BCEWithLogitsLoss(_Applying, function=F.binary_cross_entropy_with_logits):
    reduction: str = "mean"
    weight: Any = None
    pos_weight: Any = None


MAELoss = L1Loss
_Loss = LossBase  # its name in MindSpore 1.0

__all__ = [
    "BCELoss", "BCEWithLogitsLoss", "CrossEntropyLoss", "L1Loss", "LossBase", "MAELoss", "MSELoss",
    "NLLLoss", "SmoothL1Loss", "SoftmaxCrossEntropyWithLogits",
]  # fmt: skip
publish(globals())
