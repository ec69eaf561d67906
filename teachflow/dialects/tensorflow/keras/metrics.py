"""`keras.metrics`. Each keeps its totals in variables, so it works in a tf.function too."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import operation, unwrap, wrap
from teachflow.dialects.tensorflow.keras import losses
from teachflow.dialects.tensorflow.keras._settings import (
    Configurable,
    auto_name,
    dtype_name,
    find,
    publish_family,
    snake_case,
)
from teachflow.dialects.tensorflow.keras._tensors import (
    EPSILON,
    floats,
    floatx,
    mask_of,
    on_core,
    same_rank,
)
from teachflow.dialects.tensorflow.keras._weights import Weight, new_weight
from teachflow.dialects.tensorflow.keras.losses import (  # noqa: F401  (each is a metric too)
    MAE,
    MAPE,
    MSE,
    MSLE,
    binary_crossentropy,
    categorical_crossentropy,
    mae,
    mape,
    mean_absolute_error,
    mean_absolute_percentage_error,
    mean_squared_error,
    mean_squared_logarithmic_error,
    mse,
    msle,
    sparse_categorical_crossentropy,
)  # fmt: skip
from teachflow.ops.shapes import fits


@operation
def binary_accuracy(y_true: Any, y_pred: Any, threshold: float = 0.5) -> Any:
    y, p = same_rank(floats(y_true, floatx()), floats(y_pred))
    return (y == (p > threshold).astype(floatx())).astype(floatx())


@operation
def sparse_top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    y, p = unwrap(y_true), floats(y_pred)
    y = y if y.ndim == p.ndim else y[..., None]
    if not fits(y, (*p.shape[:-1], 1)):
        raise UsageError(
            f"Labels {shape_text(unwrap(y_true).shape)} are no class numbers for predictions "
            f"{shape_text(p.shape)}.",
            "For one-hot rows, use the metric without 'sparse' in its name.",
        )
    best = p.argmax(-1)[..., None] if k == 1 else ops.top_k(p, min(k, p.shape[-1] or k))[1]
    return (best == y.astype("int64")).astype(floatx()).max(-1)


@operation
def top_k_categorical_accuracy(y_true: Any, y_pred: Any, k: int = 5) -> Any:
    return sparse_top_k_categorical_accuracy(floats(y_true).argmax(-1), y_pred, k)


@operation
def sparse_categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    return sparse_top_k_categorical_accuracy(y_true, y_pred, 1)


@operation
def categorical_accuracy(y_true: Any, y_pred: Any) -> Any:
    return top_k_categorical_accuracy(y_true, y_pred, 1)


def _equality(y_true: Any, y_pred: Any) -> Any:
    y, p = same_rank(floats(y_true, floatx()), floats(y_pred, floatx()))
    if y.ndim != p.ndim:
        raise UsageError(
            f"Accuracy cannot compare labels {shape_text(y.shape)} with {shape_text(p.shape)}.",
            "It counts equal numbers. For scores or probabilities, write metrics=['accuracy'].",
        )
    return wrap(ops.equal(y, p))


class Metric(Configurable):
    """The base of your own, which has `update_state` and `result`."""

    name: Any = None
    dtype: Any = None
    _function: ClassVar[Any] = None

    def _set_up(self) -> None:
        self.name = self.name or auto_name(type(self).__name__)
        self.dtype = dtype_name(self.dtype or floatx())
        self._made: list[Weight] = []

    def add_variable(
        self, shape: Any = (), initializer: Any = "zeros", dtype: Any = None, name: Any = None
    ) -> Weight:
        self._made.append(new_weight(self.name, name, shape, initializer, dtype or self.dtype))
        return self._made[-1]

    def add_weight(
        self, name: Any = None, shape: Any = (), initializer: Any = "zeros", dtype: Any = None
    ) -> Weight:
        name, shape = (name, shape) if isinstance(name, str | None) else (None, name)
        return self.add_variable(shape, initializer, dtype, name)

    @property
    def variables(self) -> list[Weight]:
        inner = [part for part in vars(self).values() if isinstance(part, Metric)]
        return self._made + [variable for part in inner for variable in part.variables]

    def reset_state(self) -> None:
        if type(self).reset_states is not Metric.reset_states:  # one written for Keras 2
            return self.reset_states()
        for variable in self.variables:
            variable.assign(np.zeros(variable._cell.shape, variable._cell.dtype))

    def reset_states(self) -> None:
        self.reset_state()

    def update_state(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs an update_state method.")

    def result(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a result method.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.update_state(*args, **kwargs)
        return self.result()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} name={self.name}>"


def _ratio(part: Any, whole: Any) -> Tensor:
    return unwrap(part) / ops.where(unwrap(whole) == 0, 1, unwrap(whole))


ratio = operation(_ratio, "result")


class Mean(Metric):
    def _set_up(self) -> None:
        self.name = self.name or snake_case(type(self).__name__)
        super()._set_up()
        self.total, self.count = self.add_weight("total"), self.add_weight("count")

    def update_state(self, values: Any, sample_weight: Any = None) -> None:
        on_core(self._add, self.name)(values, sample_weight, None)

    def _add(self, values: Any, sample_weight: Any, mask: Any) -> None:
        """As in Keras, a sample counts once, however many values it has."""
        x, weight = losses.weighed(floats(values, self.dtype), sample_weight, mask)
        weights = ops.ones_like(x) if weight is None else ops.ones_like(x) * weight
        for variable, part in (self.total, x * weights), (self.count, weights):
            variable.assign_add(self._total_of(part))

    def _total_of(self, x: Tensor) -> Tensor:
        return (x.mean(tuple(range(1, x.ndim))) if x.ndim > 1 else x).sum()

    def result(self) -> Any:
        return ratio(self.total, self.count)


class Sum(Mean):
    def _total_of(self, x: Tensor) -> Tensor:
        return x.sum()

    def result(self) -> Any:
        return self.total.read_value()


class _MeanOf(Mean):
    """The mean of a function of labels and predictions."""

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:  # type: ignore[override]
        on_core(self._add, self.name)(self._values(y_true, y_pred), sample_weight, mask_of(y_pred))

    def _values(self, y_true: Any, y_pred: Any) -> Any:
        settings = {name: getattr(self, name) for name in self._settings.keys() - Metric._settings}
        return type(self)._function(y_true, y_pred, **settings)


class MeanMetricWrapper(_MeanOf):
    fn: Any

    def _set_up(self) -> None:
        self.fn = find(self.fn, "metrics", "losses")
        self.name = self.name or getattr(self.fn, "__name__", getattr(self.fn, "name", None))
        super()._set_up()

    def _values(self, y_true: Any, y_pred: Any) -> Any:
        return self.fn(y_true, y_pred)


class Accuracy(_MeanOf):
    _function = _equality


class CategoricalAccuracy(_MeanOf):
    _function = categorical_accuracy


class SparseCategoricalAccuracy(_MeanOf):
    _function = sparse_categorical_accuracy


class MeanSquaredError(_MeanOf):
    _function = mse


class MeanAbsoluteError(_MeanOf):
    _function = mae


class MeanAbsolutePercentageError(_MeanOf):
    _function = mape


class CosineSimilarity(_MeanOf):
    name: Any = None
    _: KW_ONLY
    axis: int = -1

    def _values(self, y_true: Any, y_pred: Any) -> Any:
        return -losses.cosine_similarity(y_true, y_pred, self.axis)  # a loss has to fall


class RootMeanSquaredError(MeanSquaredError):
    def result(self) -> Any:
        return ops.sqrt(super().result())


class BinaryAccuracy(_MeanOf):
    name: Any = None
    _: KW_ONLY
    threshold: float = 0.5
    _function = binary_accuracy


class TopKCategoricalAccuracy(_MeanOf):
    k: int = 5
    _function = top_k_categorical_accuracy


class SparseTopKCategoricalAccuracy(TopKCategoricalAccuracy):
    _function = sparse_top_k_categorical_accuracy


class BinaryCrossentropy(_MeanOf):
    name: Any = None
    _: KW_ONLY
    from_logits: bool = False
    label_smoothing: float = 0.0
    _function = binary_crossentropy


class CategoricalCrossentropy(BinaryCrossentropy):
    name: Any = None
    _: KW_ONLY
    axis: int = -1
    _function = categorical_crossentropy


class SparseCategoricalCrossentropy(_MeanOf):
    name: Any = None
    _: KW_ONLY
    from_logits: bool = False
    axis: int = -1
    _function = sparse_categorical_crossentropy


class _Confusion(Metric):
    """Counts the four outcomes of a yes-or-no question, at each threshold."""

    _outcome: ClassVar[int]

    def _set_up(self) -> None:
        super()._set_up()
        self._cuts = np.atleast_1d(self._thresholds())
        self._counts = self.add_weight("counts", (4, len(self._cuts)))

    def _thresholds(self) -> Any:
        return 0.5 if (given := vars(self)["thresholds"]) is None else given

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        on_core(self._add, self.name)(y_true, y_pred, sample_weight)

    def _add(self, y_true: Any, y_pred: Any, sample_weight: Any) -> None:
        y, p = same_rank(floats(y_true, self.dtype), floats(y_pred, self.dtype))
        if not fits(y, p.shape):
            shapes = f"labels {shape_text(y.shape)} and predictions {shape_text(p.shape)}"
            fix = "It needs a probability for each label of 0 or 1."
            raise UsageError(f"{self.name} cannot pair {shapes}.", fix)
        p = ops.sigmoid(p) if getattr(self, "from_logits", False) else p
        weight = losses.weighed(p, sample_weight, None)[1]
        weight = (ops.ones_like(p) * (1 if weight is None else weight)).reshape(-1)
        yes = (p.reshape(-1) > unwrap(self._cuts, self.dtype)[:, None]).astype(self.dtype)
        true = (y.reshape(-1) != 0).astype(self.dtype)
        outcomes = yes * true, yes * (1 - true), (1 - yes) * true, (1 - yes) * (1 - true)
        self._counts.assign_add((ops.stack(outcomes) * weight).sum(-1))

    def result(self) -> Any:
        scores = on_core(self._score, "result")(self._counts)
        return scores[0] if scores.shape == (1,) else scores

    def _score(self, counts: Tensor) -> Tensor:
        return counts[self._outcome]


class _AtThresholds(_Confusion):
    thresholds: Any = None
    _: KW_ONLY


class TruePositives(_AtThresholds):
    _outcome = 0


class FalsePositives(_AtThresholds):
    _outcome = 1


class FalseNegatives(_AtThresholds):
    _outcome = 2


class TrueNegatives(_AtThresholds):
    _outcome = 3


class Precision(_AtThresholds):
    _outcome = 1

    def _score(self, counts: Tensor) -> Tensor:
        return _ratio(counts[0], counts[0] + counts[self._outcome])


class Recall(Precision):
    _outcome = 2


class AUC(_Confusion):
    """The area under the ROC curve or, with the curve "PR", under precision against recall."""

    num_thresholds: int = 200
    curve: str = "ROC"
    _: KW_ONLY
    from_logits: bool = False

    def _thresholds(self) -> Any:
        self.curve = one_of("curve", self.curve, ["ROC", "PR"], any_case=True)
        if not 1 < self.num_thresholds <= 10**6:
            raise UsageError("num_thresholds is a number from 2 to a million.")
        return [-EPSILON, *np.linspace(0, 1, self.num_thresholds)[1:-1], 1 + EPSILON]

    def _score(self, counts: Tensor) -> Tensor:
        hits, alarms, misses, quiet = counts
        if self.curve == "ROC":
            x, y = _ratio(alarms, alarms + quiet), _ratio(hits, hits + misses)
            return ((x[:-1] - x[1:]) * (y[:-1] + y[1:]) / 2).sum()
        # Between thresholds the hits grow evenly with the positives (Davis and Goadrich, 2006).
        said, gained = hits + alarms, hits[:-1] - hits[1:]
        slope = _ratio(gained, said[:-1] - said[1:])
        growth = ops.where(said[1:] > 0, _ratio(said[:-1], said[1:]), 1)
        areas = slope * (gained + (hits[1:] - slope * said[1:]) * ops.log(growth))
        return _ratio(areas, (hits + misses)[1:]).sum()


def for_output(identifier: Any, y_true: Any, y_pred: Any, prefix: str) -> Metric:
    """The Metric that `compile` means. What "accuracy" is depends on the shapes."""
    found: Metric
    if identifier in ("accuracy", "acc"):
        are_numbers = len(y_true.shape) < len(y_pred.shape) or y_true.shape[-1] == 1
        several = SparseCategoricalAccuracy if are_numbers else CategoricalAccuracy
        found = BinaryAccuracy() if y_pred.shape[-1] == 1 or len(y_pred.shape) < 2 else several()
    elif identifier == "cosine_similarity":  # and not the loss of that name
        found = CosineSimilarity()
    else:
        found = find(identifier, "metrics", "losses")
    if not isinstance(found, Metric):
        found = MeanMetricWrapper(found)
    name = identifier if isinstance(identifier, str) else found.name
    found.name = name if name.startswith(prefix) else prefix + name
    return found


publish_family(globals(), "losses")
