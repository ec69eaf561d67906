"""MindSpore's metrics. Each is cleared, updated with each batch, and then evaluated.

These check and convert their inputs. The counting is in `teachflow/training/metrics.py`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from teachflow.core.arguments import non_negative, one_of, whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, suggestion
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.surface import refuse_unless_default
from teachflow.training import metrics


class _NothingSeen(UsageError, RuntimeError):
    """A metric was evaluated before any update."""


class Metric:
    """Subclass it and write `clear`, `update` and `eval`."""

    indexes: list[int] | None = None

    def set_indexes(self, indexes: list[int]) -> Self:
        """Choose which of the inputs of `update` are used, and in which order."""
        if not isinstance(indexes, list) or not all(isinstance(i, int) for i in indexes):
            raise UsageError(f"indexes is a list of ints, not {indexes!r:.40}.")
        self.indexes = indexes
        return self

    def clear(self) -> None:
        raise UsageError(f"{type(self).__name__} needs a method clear(self).")

    def update(self, *inputs: Any) -> None:
        raise UsageError(f"{type(self).__name__} needs a method update(self, *inputs).")

    def eval(self) -> Any:
        raise UsageError(f"{type(self).__name__} needs a method eval(self).")

    def __call__(self, *inputs: Any) -> Any:
        """The score of these inputs alone."""
        self.clear()
        self.update(*inputs)
        return self.eval()

    def _convert_data(self, data: Any) -> Any:
        if not isinstance(data, Tensor | list | np.ndarray):
            raise WrongTypeError(
                f"A metric takes Tensors, lists or arrays, not {type(data).__name__}."
            )
        return data.asnumpy() if isinstance(data, Tensor) else np.asarray(data)


class _Summed(Metric):
    """Adds up what `_measure` finds in each batch, and how many samples it found that in."""

    _takes: Sequence[str] = ("the predictions", "the labels")
    _measure: Callable[..., tuple[Any, int]]

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._mean = metrics.Mean()

    def update(self, *inputs: Any) -> None:
        name = type(self).__name__
        chosen = [inputs[i] for i in self.indexes] if self.indexes else inputs
        if len(chosen) != len(self._takes):
            raise UsageError(
                f"{name}.update takes {' and '.join(self._takes)}, but got {len(chosen)} inputs."
            )
        total, count = self._measure(*map(self._convert_data, chosen))
        if self._mean.count and np.shape(total) != np.shape(self._mean.total):
            raise ShapeError(f"{name} saw another number of classes before.", "Call clear() first.")
        self._mean.add(total, count)

    def eval(self) -> Any:
        return float(self._seen())

    def _seen(self) -> metrics.Mean:
        if not self._mean.count:
            raise _NothingSeen(f"{type(self).__name__} has seen no samples.", "Call update first.")
        return self._mean


class Accuracy(_Summed):
    """The fraction of samples that are right. With 'multilabel', all of their labels must be."""

    def __init__(self, eval_type: str = "classification") -> None:
        if eval_type not in ("classification", "multilabel"):
            raise WrongTypeError(
                f"eval_type is 'classification' or 'multilabel', not {eval_type!r}."
            )
        super().__init__()
        self._multilabel = eval_type == "multilabel"

    def _measure(self, scores: Any, labels: Any) -> tuple[Any, int]:
        if not self._multilabel:
            right, _, count = metrics.tally(scores, labels).sum(axis=1)
            return right, count
        if scores.shape != labels.shape or not all(map(metrics.is_binary, (scores, labels))):
            raise UsageError("With 'multilabel', both inputs are 0s and 1s, and of one shape.")
        right = (scores == labels).all(axis=1)
        return right.sum(), right.size


class TopKCategoricalAccuracy(_Summed):
    """The fraction of samples whose label is among the `k` highest scores."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = whole_number("k", k)

    def _measure(self, scores: Any, labels: Any) -> tuple[Any, int]:
        return metrics.top_k_hits(scores, labels, self.k), len(labels)


class Top1CategoricalAccuracy(TopKCategoricalAccuracy):
    def __init__(self) -> None:
        super().__init__(1)


class Top5CategoricalAccuracy(TopKCategoricalAccuracy):
    def __init__(self) -> None:
        super().__init__(5)


class _ByClass(_Summed):
    _score: Callable[..., Any]

    def __init__(self, eval_type: str = "classification") -> None:
        refuse_unless_default(type(self).__name__, eval_type=(eval_type, "classification"))
        super().__init__()

    def _measure(self, scores: Any, labels: Any) -> tuple[Any, int]:
        return metrics.tally(scores, labels), len(labels)

    def eval(self, average: bool = False) -> Any:
        """A score for each class, or their mean."""
        scores = self._score(self._seen().total)
        return float(scores.mean()) if average else scores


class Precision(_ByClass):
    """Of the samples that were taken for a class, the fraction that were of it."""

    _score = staticmethod(metrics.precision)


class Recall(_ByClass):
    """Of the samples of a class, the fraction that were found."""

    _score = staticmethod(metrics.recall)


class Fbeta(_ByClass):
    """Precision and recall in one number, in which recall weighs beta² times as much."""

    def __init__(self, beta: float) -> None:
        super().__init__()
        self.beta = non_negative("beta", beta)

    def _score(self, counts: Any) -> Any:
        return metrics.f_score(counts, self.beta)


class F1(Fbeta):
    """The harmonic mean of precision and recall."""

    def __init__(self) -> None:
        super().__init__(1.0)


class _Error(_Summed):
    _power: int

    def _measure(self, predicted: Any, wanted: Any) -> tuple[Any, int]:
        return metrics.total_error(predicted, wanted, self._power), len(wanted)


class MAE(_Error):
    """The absolute errors of a sample, added up, and averaged over the samples."""

    _power = 1


class MSE(_Error):
    """The squared errors of a sample, added up, and averaged over the samples."""

    _power = 2


class Loss(_Summed):
    """The mean of the batches' losses."""

    _takes = ("the loss",)

    def _measure(self, loss: Any) -> tuple[Any, int]:
        if loss.ndim > 1:
            raise ShapeError(f"A loss is one number or one for each sample, not {loss.shape}.")
        return float(loss.mean()), 1


_AXES = {"no_norm": (), "target": 1, "prediction": 0, "all": None}


class ConfusionMatrix(_Summed):
    """How often each class (the row) was taken for each class (the column)."""

    def __init__(self, num_classes: int, normalize: str = "no_norm", threshold: float = 0.5):
        super().__init__()
        self.num_classes = whole_number("num_classes", num_classes)
        self.normalize, self.threshold = one_of("normalize", normalize, _AXES), threshold

    def _measure(self, predicted: Any, labels: Any) -> tuple[Any, int]:
        if predicted.shape != labels.shape:
            labels, predicted = metrics.labels_for(predicted, labels), predicted.argmax(axis=1)
        elif predicted.dtype.kind == "f":
            predicted = predicted >= self.threshold
        return metrics.confusion(predicted, labels, self.num_classes), labels.size

    def eval(self) -> Any:
        counts = self._seen().total.astype("float64")
        if self.normalize == "no_norm":
            return counts
        return metrics.fraction(counts, counts.sum(_AXES[self.normalize], keepdims=True))


_BY_NAME: dict[str, Callable[..., Metric]] = {
    "accuracy": Accuracy, "acc": Accuracy, "precision": Precision, "recall": Recall, "F1": F1,
    "f1": F1, "topk": TopKCategoricalAccuracy, "top_1_accuracy": Top1CategoricalAccuracy,
    "top_5_accuracy": Top5CategoricalAccuracy, "mae": MAE, "mse": MSE, "loss": Loss,
    "confusion_matrix": ConfusionMatrix,
}  # fmt: skip


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Metric:
    """A new metric, from a name such as 'accuracy'."""
    if not isinstance(name, str) or name not in _BY_NAME:
        raise UsageError(
            f"teachflow has no metric named {name!r:.40}.",
            suggestion(str(name), _BY_NAME) or "Write metrics={'accuracy'} or {'a': Accuracy()}.",
        )
    return _BY_NAME[name](*args, **kwargs)


__all__ = [
    "F1", "MAE", "MSE", "Accuracy", "ConfusionMatrix", "Fbeta", "Loss", "Metric", "Precision",
    "Recall", "Top1CategoricalAccuracy", "Top5CategoricalAccuracy", "TopKCategoricalAccuracy",
    "get_metric_fn",
]  # fmt: skip
publish(globals())
