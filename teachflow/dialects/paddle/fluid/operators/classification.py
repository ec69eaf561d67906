"""Fluid's operators that take class numbers, give probabilities, or judge one by the other."""

from typing import Any

from teachflow import ops
from teachflow.core.autodiff import flat
from teachflow.core.errors import Shape, ShapeError, WrongTypeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid.operators.table import translates
from teachflow.ops import weighted_losses
from teachflow.ops.classes import fix_for_labels, hits
from teachflow.ops.composites import smooth_l1
from teachflow.ops.shapes import INT64, Shaped, checked_axis, differ, identical, require

IGNORED = -100  # the label that Fluid's losses pass over unless told another
_MAX_GAP = 64.0  # Fluid's softmax gives no class less than exp(−64) times the best probability


def _int64_rule(x: Shaped, scores: Shape = ()) -> list[Spec]:
    """`scores` is the shape of what a loss compares these labels with."""
    soft, cast = "Pass them as floats with soft_label=True", "dtype='int64' and .astype('int64')"
    fix = scores and fix_for_labels(Spec(scores, x.dtype), x, soft, "square_error_cost", cast)
    if fix:
        given = f"{x.dtype}{shape_text(x.shape)}"
        raise WrongTypeError(f"the labels must be class numbers, int64, not {given}.", fix)
    if x.dtype != INT64:
        raise WrongTypeError(
            f"labels and ids must be int64, not {x.dtype}.",
            "Declare them with dtype='int64', and feed .astype('int64').",
        )
    return []


# It computes nothing. As an op, its rule also sees what is fed to an input of `layers.data`.
_require_int64 = Op("require_int64", lambda x, **attrs: (), _int64_rule, flat)


def _int64(x: Tensor, **attrs: Any) -> Tensor:
    _require_int64.apply(x, **attrs)
    return x


def _column(x: Tensor, what: str, fix: str = "Declare them with shape [None, 1].") -> Tensor:
    if x.ndim < 2 or differ(x.shape[-1], 1):
        raise ShapeError(
            f"The {what} must end in an axis of size 1, but have shape {shape_text(x.shape)}.", fix
        )
    return x


def _swapped_with_last(x: Tensor, axis: int) -> Tensor:
    axes, axis = list(range(x.ndim)), checked_axis(axis, x.ndim)
    axes[axis], axes[-1] = axes[-1], axes[axis]
    return x if axis == x.ndim - 1 else ops.transpose(x, axes)


def _soft(labels: Tensor) -> Tensor:
    require("f", labels)
    return ops.stop_gradient(labels)


@translates("softmax", row_wise=True)
def _softmax(X: Tensor, axis: int = -1) -> Tensor:
    return ops.softmax(X, axis, _MAX_GAP)


@translates("cross_entropy", row_wise=True)
def _cross_entropy(
    X: Tensor, Label: Tensor, soft_label: bool = False, ignore_index: int = IGNORED
) -> dict[str, Any]:
    if soft_label:
        return {"Y": ops.expand_dims(ops.cross_entropy(X, _soft(Label)), -1)}
    return {"Y": ops.cross_entropy(X, _int64(Label, scores=X.shape), ignore_index)}


@translates("cross_entropy2", row_wise=True)
def _cross_entropy2(X: Tensor, Label: Tensor, ignore_index: int = IGNORED) -> dict[str, Any]:
    return {**_cross_entropy(X, Label, False, ignore_index), "XShape": None, "MatchX": None}


@translates("softmax_with_cross_entropy", row_wise=True)
def _softmax_with_cross_entropy(
    Logits: Tensor,
    Label: Tensor,
    soft_label: bool = False,
    ignore_index: int = IGNORED,
    axis: int = -1,
) -> dict[str, Any]:
    logits, labels = _swapped_with_last(Logits, axis), _swapped_with_last(Label, axis)
    if soft_label:
        loss, softmax = ops.softmax_with_cross_entropy(logits, _soft(labels), max_gap=_MAX_GAP)
        loss = ops.expand_dims(loss, -1)
    else:
        labels = _column(_int64(labels, scores=logits.shape), "labels")
        loss, softmax = ops.softmax_with_cross_entropy(logits, labels, ignore_index, _MAX_GAP)
    return {"Softmax": _swapped_with_last(softmax, axis), "Loss": _swapped_with_last(loss, axis)}


@translates("sigmoid_cross_entropy_with_logits", row_wise=True)
def _sigmoid_cross_entropy(
    X: Tensor, Label: Tensor, ignore_index: int = IGNORED, normalize: bool = False
) -> Tensor:
    losses = ops.sigmoid_cross_entropy(X, _soft(Label))
    counted = ops.cast(Label != ignore_index, X.dtype)
    return weighted_losses.normalized(losses, counted) if normalize else losses * counted


@translates("log_loss", row_wise=True)
def _log_loss(Predicted: Tensor, Labels: Tensor, epsilon: float = 1e-4) -> dict[str, Any]:
    identical(Predicted, Labels)
    return {"Loss": weighted_losses.binary_cross_entropy(Predicted, _soft(Labels), epsilon)}


@translates("smooth_l1_loss")
def _smooth_l1(X: Tensor, Y: Tensor, sigma: float = 1.0) -> dict[str, Any]:
    identical(X, Y)
    losses = ops.reshape(smooth_l1(X - Y, sigma**-2), [None, -1])
    return {"Out": ops.sum(losses, 1, keepdims=True), "Diff": None}


@translates("label_smooth", row_wise=True)
def _label_smooth(X: Tensor, epsilon: float = 0.0) -> Tensor:
    smoothed: Tensor = weighted_losses.smoothed(X, epsilon)
    return smoothed


@translates("cos_sim", row_wise=True)
def _cos_sim(X: Tensor, Y: Tensor) -> dict[str, Any]:
    """Y has a row for each of X, or one row for all."""
    if X.ndim < 2 or Y.ndim != X.ndim or any(map(differ, X.shape[1:], Y.shape[1:])):
        raise ShapeError(
            f"cos_sim cannot compare the rows of {shape_text(X.shape)} and {shape_text(Y.shape)}.",
            "Give both the shape [batch, width], with the same width.",
        )
    x, y = (v if v.ndim == 2 else ops.reshape(v, [None, -1]) for v in (X, Y))
    cosines = ops.cosine_similarity(x, y, keepdims=True, epsilon=1e-8)
    return {"Out": cosines, "XNorm": None, "YNorm": None}


@translates("top_k", row_wise=True)
def _top_k(X: Tensor, K: Tensor | None = None, k: int = 1) -> dict[str, Any]:
    values, positions = ops.top_k(X, k if K is None else K)
    return {"Out": values, "Indices": positions}


@translates("accuracy")
def _accuracy(Out: Tensor, Indices: Tensor, Label: Tensor) -> dict[str, Any]:
    right = ops.cast(hits(Indices, _column(_int64(Label), "labels")), "int64")
    return {
        "Accuracy": ops.mean(ops.cast(right, "float32")),
        "Correct": ops.cast(ops.sum(right), "int32"),
        "Total": ops.cast(ops.sum(ops.ones_like(right)), "int32"),
    }


@translates("one_hot_v2", row_wise=True)
def _one_hot_v2(
    X: Tensor, depth: int, dtype: int = VarType.FP32, allow_out_of_range: bool = False
) -> Tensor:
    return ops.one_hot(X, depth, numpy_dtype(dtype), allow_out_of_range)


@translates("one_hot", row_wise=True)
def _one_hot(
    X: Tensor, depth: int, dtype: int = VarType.FP32, allow_out_of_range: bool = False
) -> Tensor:
    labels = ops.squeeze(_column(X, "labels", "fluid.one_hot takes any shape."), -1)
    return _one_hot_v2(labels, depth, dtype, allow_out_of_range)


@translates("lookup_table_v2", row_wise=True)
def _lookup_table_v2(Ids: Tensor, W: Tensor, padding_idx: int = -1) -> Tensor:
    """The id `padding_idx`, unless it is -1, gives zeros and learns nothing."""
    rows = ops.take(W, _int64(Ids))
    if padding_idx == -1:
        return rows
    return ops.where(ops.expand_dims(Ids != padding_idx, -1), rows, 0)


@translates("lookup_table", row_wise=True)
def _lookup_table(Ids: Tensor, W: Tensor, padding_idx: int = -1) -> Tensor:
    ids = ops.squeeze(_column(Ids, "ids", "fluid.embedding takes any shape."), -1)
    return _lookup_table_v2(ids, W, padding_idx)
