"""`keras.losses`. A function gives a loss for each sample, and its class weighs and averages."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow._tensor import operation, unwrap, wrap
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_family, snake_case
from teachflow.dialects.tensorflow.keras._tensors import (
    EPSILON,
    floats,
    floatx,
    mask_of,
    on_core,
    same_rank,
)
from teachflow.ops import composites, weighted_losses
from teachflow.ops.shapes import differ, fits


def _operands(y_true: Any, y_pred: Any) -> tuple[Tensor, Tensor]:
    predicted = floats(y_pred)
    return same_rank(floats(y_true, predicted.dtype), predicted)


def _mean_of(name: str, loss: Callable[..., Tensor]) -> Callable[..., Any]:
    """The function that averages an elementwise loss over the last axis."""

    def function(y_true: Any, y_pred: Any) -> Tensor:
        return _last_mean(loss(*_operands(y_true, y_pred)))

    return operation(function, name)


def _last_mean(x: Tensor) -> Tensor:
    return x.mean(-1) if x.ndim else x


def _log1p(x: Tensor) -> Tensor:
    return ops.log(ops.maximum(x, EPSILON) + 1)


mse = MSE = mean_squared_error = _mean_of("mean_squared_error", lambda y, p: ops.square(p - y))
mae = MAE = mean_absolute_error = _mean_of("mean_absolute_error", lambda y, p: abs(p - y))
mape = MAPE = mean_absolute_percentage_error = _mean_of(
    "mean_absolute_percentage_error", lambda y, p: 100 * abs(p - y) / ops.maximum(abs(y), EPSILON)
)
msle = MSLE = mean_squared_logarithmic_error = _mean_of(
    "mean_squared_logarithmic_error", lambda y, p: ops.square(_log1p(p) - _log1p(y))
)


@operation
def huber(y_true: Any, y_pred: Any, delta: float = 1.0) -> Tensor:
    y, p = _operands(y_true, y_pred)
    return _last_mean(delta * composites.smooth_l1(p - y, delta))


@operation
def kl_divergence(y_true: Any, y_pred: Any) -> Tensor:
    y, p = (ops.clip(x, EPSILON, 1) for x in _operands(y_true, y_pred))
    return (y * ops.log(y / p)).sum(-1)


@operation
def cosine_similarity(y_true: Any, y_pred: Any, axis: int = -1) -> Tensor:
    return -ops.cosine_similarity(*_operands(y_true, y_pred), axis)


def _logits(y_pred: Any, from_logits: bool, activation: str) -> Tensor | None:
    """What went into the softmax or the sigmoid gives a more exact loss than what came out."""
    made_by, logits = getattr(y_pred, "__dict__", {}).get("_keras_logits", ("", None))
    if made_by != activation:
        return floats(y_pred) if from_logits else None
    if from_logits:
        note_quirk(
            f"The loss has from_logits=True, but got the result of a {activation}. Like Keras, "
            f"teachflow uses what went into it. Leave out either the {activation} or from_logits."
        )
    return unwrap(logits)


@operation
def binary_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0, axis: int = -1
) -> Tensor:
    logits = _logits(y_pred, from_logits, "sigmoid")
    y, p = _operands(y_true, y_pred if logits is None else logits)
    fix = "Give one output for each label. For several classes, use a categorical cross-entropy."
    _require(fits(y, p.shape), y, p, "binary_crossentropy", fix)
    y = y * (1 - label_smoothing) + label_smoothing / 2 if label_smoothing else y
    if logits is None:
        losses = weighted_losses.binary_cross_entropy(ops.clip(p, EPSILON, 1 - EPSILON), y)
    else:
        losses = ops.sigmoid_cross_entropy(p, y)
    return losses.mean(axis) if losses.ndim else losses


@operation
def categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0, axis: int = -1
) -> Tensor:
    logits = _logits(y_pred, from_logits, "softmax")
    p = floats(y_pred) if logits is None else logits
    y = floats(y_true, p.dtype)
    fix = "It takes one-hot rows. For class numbers, use sparse_categorical_crossentropy."
    if y.ndim == p.ndim > 1 and y.shape[axis] != 1:
        fix = "The last layer needs one unit for each column of the one-hot labels."
    _require(fits(y, p.shape), y, p, "categorical_crossentropy", fix)
    if p.shape[axis] == 1:
        note_quirk("With one output, categorical_crossentropy is 0. Use binary_crossentropy.")
    y, p = composites.move_axis(y, axis, -1), composites.move_axis(p, axis, -1)
    y = weighted_losses.smoothed(y, label_smoothing) if label_smoothing else y
    if logits is not None:
        return ops.softmax_with_cross_entropy(p, y)[0]
    return ops.cross_entropy(ops.clip(p / p.sum(-1, keepdims=True), EPSILON, 1 - EPSILON), y)


@operation
def sparse_categorical_crossentropy(
    y_true: Any, y_pred: Any, from_logits: bool = False, ignore_class: Any = None, axis: int = -1
) -> Tensor:
    logits, y = _logits(y_pred, from_logits, "softmax"), unwrap(y_true)
    if logits is None:
        logits = ops.log(ops.clip(floats(y_pred), EPSILON, 1 - EPSILON))
    logits = composites.move_axis(logits, axis, -1)
    y = ops.squeeze(y, -1) if y.ndim == logits.ndim and y.shape[-1] == 1 else y
    fix = "It takes class numbers. For one-hot rows, use categorical_crossentropy."
    is_fit = y.ndim == logits.ndim - 1 and not any(map(differ, y.shape, logits.shape))
    _require(is_fit, y, logits, "sparse_categorical_crossentropy", fix)
    if logits.shape[-1] == 1 and y.array is not None and np.any(y.numpy() > 0):
        raise UsageError(
            "sparse_categorical_crossentropy needs an output for each class, but there is one.",
            "For labels of 0 or 1, use binary_crossentropy. Or give the last layer more units.",
        )
    if y.dtype.kind == "f" and y.array is not None and np.any(y.numpy() % 1):
        raise UsageError(
            "sparse_categorical_crossentropy takes class numbers, but some labels are not whole.",
            "To predict a quantity, use a regression loss such as 'mse'.",
        )
    classes = y if y.dtype.kind == "i" else y.astype("int64")
    return ops.softmax_with_cross_entropy(logits, classes, ignore_class)[0]


def _require(is_fit: bool, y: Tensor, p: Tensor, name: str, fix: str) -> None:
    if not is_fit:
        if p.ndim > 2 and y.shape[1:] in ((), (1,), p.shape[-1:]):
            fix = (
                "Each sample has several rows. Add Flatten before Dense, or drop return_sequences."
            )
        shapes = f"labels {shape_text(y.shape)} and predictions {shape_text(p.shape)}"
        raise UsageError(f"{name} cannot pair {shapes}.", fix)


def weighed(values: Tensor, sample_weight: Any, mask: Any) -> tuple[Tensor, Tensor | None]:
    """The values, and the one weight that the sample weights and the mask give each."""
    weight = None
    for factor in (x for x in (sample_weight, mask) if x is not None):
        values, factor = same_rank(values, floats(factor, values.dtype))
        if factor.ndim > values.ndim:
            shapes = f"{shape_text(factor.shape)} do not fit values {shape_text(values.shape)}"
            raise ShapeError(f"Weights {shapes}.", "Give one weight for each sample.")
        factor = factor[(..., *[None] * (values.ndim - factor.ndim))]
        weight = factor if weight is None else weight * factor
    return values, weight


def _reduce(losses: Tensor, sample_weight: Any, mask: Any, reduction: str) -> Tensor:
    losses, weight = weighed(losses, sample_weight, mask)
    if weight is None or reduction in ("sum", "none"):
        return weighted_losses.reduced(losses, reduction.partition("_with")[0], weight)
    if reduction == "mean" and mask is None:
        return (losses * weight).mean()
    counted = weight if reduction != "mean" else weighed(losses, None, mask)[1]
    count = (ops.ones_like(losses) * counted).sum()
    return (losses * weight).sum() / ops.where(count == 0, 1, count)


class Reduction:
    AUTO = SUM_OVER_BATCH_SIZE = "sum_over_batch_size"
    SUM, NONE = "sum", "none"


class Loss(Configurable):
    """The base of your own, which has `call(self, y_true, y_pred)`."""

    reduction: str | None = "sum_over_batch_size"
    name: str | None = None
    dtype: Any = None
    _function: ClassVar[Any] = None

    def _set_up(self) -> None:
        self.name = self.name or snake_case(type(self).__name__)
        self.reduction = "sum_over_batch_size" if self.reduction == "auto" else self.reduction
        kinds = ["sum_over_batch_size", "mean", "mean_with_sample_weight", "sum", "none"]
        one_of("reduction", self.reduction or "none", kinds)

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        mask, dtype = mask_of(y_pred), self.dtype or floatx()
        y_true = y_true if self._function else _as_floats(y_true, dtype)
        losses = self.call(y_true, _as_floats(y_pred, dtype))
        if (ignored := getattr(self, "ignore_class", None)) is not None:
            counted = same_rank(unwrap(y_true) != ignored, unwrap(losses))[0]
            mask = counted if mask is None else counted & unwrap(mask)
        how = (self.reduction or "none").replace("sum_over_batch_size", "mean")
        return on_core(_reduce, how)(wrap(unwrap(losses)), sample_weight, mask, how)

    def call(self, y_true: Any, y_pred: Any) -> Any:
        if self._function is None:
            raise NotImplementedError(f"{type(self).__name__} needs a call(y_true, y_pred) method.")
        settings = {name: getattr(self, name) for name in self._settings.keys() - Loss._settings}
        return type(self)._function(y_true, y_pred, **settings)


def _as_floats(value: Any, dtype: Any) -> Any:
    is_ready = isinstance(value, dict | tuple) or (
        hasattr(value, "_core") and value.dtype == dtype  # and it keeps its mask and its logits
    )
    return value if is_ready else wrap(floats(value, dtype))


def as_loss(function: Any) -> Any:
    """A Loss for a function of labels and predictions."""
    if isinstance(function, Loss) or function is None:
        return function
    loss = Loss(name=getattr(function, "__name__", None))
    vars(loss)["call"] = functools.partial(_on_same_rank, function)
    return loss


def _on_same_rank(function: Any, y_true: Any, y_pred: Any) -> Any:
    y, p = same_rank(unwrap(y_true), unwrap(y_pred))
    return function(wrap(y), y_pred if p is unwrap(y_pred) else wrap(p))


class MeanSquaredError(Loss):
    _function = mse


class MeanAbsoluteError(Loss):
    _function = mae


class MeanAbsolutePercentageError(Loss):
    _function = mape


class MeanSquaredLogarithmicError(Loss):
    _function = msle


class KLDivergence(Loss):
    _function = kl_divergence


class Huber(Loss):
    delta: float = 1.0
    _function = huber


class CosineSimilarity(Loss):
    axis: int = -1
    _function = cosine_similarity


class BinaryCrossentropy(Loss):
    from_logits: bool = False
    label_smoothing: float = 0.0
    axis: int = -1
    _function = binary_crossentropy


class CategoricalCrossentropy(Loss):
    from_logits: bool = False
    label_smoothing: float = 0.0
    axis: int = -1
    _function = categorical_crossentropy


class SparseCategoricalCrossentropy(Loss):
    from_logits: bool = False
    ignore_class: int | None = None
    reduction: str | None = "sum_over_batch_size"
    axis: int = -1
    _function = sparse_categorical_crossentropy


kld = KLD = kullback_leibler_divergence = kl_divergence

publish_family(globals())
