"""Ops that find the class that a network chose, and score it. Classes lie along the last axis."""

from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.autodiff import each, flat
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.tensor import Operand, Spec, Tensor, to_dtype
from teachflow.ops.functions import cast
from teachflow.ops.reductions import mean
from teachflow.ops.shapes import BOOL, INT64, Shaped, checked_axis, differ, fits, like_last, require
from teachflow_kernels import classes as kernels
from teachflow_widgets.translation import translatable


def one_hot(
    labels: Any, depth: int, dtype: Any = "float32", allow_out_of_range: bool = False
) -> Tensor:
    """For each label, `depth` zeros with a 1 at the label. One out of range may give all zeros.

    out[i, j] = 1 if j = labels[i], else 0. It has no gradient.
    """
    depth, dtype = whole_number("depth", depth), to_dtype(dtype)
    return _one_hot(labels, depth=depth, dtype=dtype, allow_out_of_range=allow_out_of_range)


def top_k(x: Any, k: int | Operand = 1) -> tuple[Tensor, Tensor]:
    """The k largest elements of each row, largest first, and their positions.

    out[i, j] = x[i, positions[i, j]]
    gradient of x = g at those positions, and 0 elsewhere
    """
    if isinstance(k, Operand):
        positions = _top_positions_by_tensor(x, k)
    else:
        positions = _top_positions(x, k=whole_number("k", k))
    return pick(x, positions), positions


def ranking(x: Tensor) -> Tensor:
    """The positions in each row, from that of the largest element to that of the smallest."""
    return _top_positions(x, k=x.shape[checked_axis(-1, x.ndim)])


def accuracy(scores: Any, labels: Any, k: int = 1) -> Tensor:
    """The share of samples whose label is among their k highest scores.

    out = hits / samples. It has no gradient. That is why training needs a loss.
    """
    guesses = _top_positions(scores, k=whole_number("k", k))
    return mean(cast(hits(guesses, as_labels(labels)), "float32"))


def as_labels(labels: Any) -> Any:
    """Keeps plain whole numbers from taking the dtype of the scores beside them."""
    return as_tensor(labels) if isinstance(labels, int | list | tuple) else labels


def fix_for_labels(
    scores: Shaped, labels: Shaped, for_rows: str, regression: str, cast: str = ".astype('int64')"
) -> str:
    """What to do with one-hot or real-valued labels, or "" if they are neither.

    A cast alone is bad advice: it would make every target 0 or 1, or cut prices into classes.
    """
    if fits(labels, scores.shape) and labels.shape[-1:] not in [(), (1,), (None,)]:
        return f"These look like one-hot rows. {for_rows}, or give class numbers with argmax."
    if labels.dtype.kind == "f":
        return (
            f"To predict a quantity, use a regression loss such as {regression}. Only if the "
            f"labels are class numbers, convert them with {cast}."
        )
    return ""


def check_labels(scores: Shaped, labels: Shaped) -> None:
    """There must be one label for each row of scores. They may stand in a column."""
    checked_axis(-1, len(scores.shape))
    rank = len(scores.shape) - 1
    if labels.dtype.kind == "f" and labels.shape[rank:] not in [(), (1,), (None,)]:
        raise WrongTypeError(  # a cast would not help
            f"it needs integers, not {labels.dtype}{shape_text(labels.shape)}.",
            "Give the scores first, and then class numbers. For one-hot rows, take their argmax.",
        )
    require("iu", labels)
    wrong = [i for i, pair in enumerate(zip(scores.shape[:-1], labels.shape)) if differ(*pair)]
    if wrong or len(labels.shape) < rank or labels.shape[rank:] not in [(), (1,), (None,)]:
        fix = fix_for_labels(scores, labels, "Use a loss that takes them as floats", "")
        if rank == 0:
            fix = "Give a row of scores for each sample, with one score for each class."
        raise ShapeError(
            f"it needs one label for each row of {shape_text(scores.shape)}, but the labels have "
            f"shape {shape_text(labels.shape)}.",
            fix or "Give as many labels as samples, each the number of one class.",
            [(operand, axis) for axis in wrong for operand in (0, 1)],
        )


def _one_hot_shape(labels: Shaped, depth: int, dtype: Any, allow_out_of_range: bool) -> Spec:
    require("iu", labels)
    return Spec((*labels.shape, depth), dtype)


def _top_shape(x: Shaped, k: int | None) -> Spec:
    require("iuf", x)
    last = checked_axis(-1, len(x.shape))
    length = x.shape[last]
    if k is not None and length is not None and k > length:
        raise ShapeError(
            f"a row of {length} has no {k} largest.", "Choose a smaller k.", [(0, last)]
        )
    return Spec((*x.shape[:-1], k), INT64)


def _top_shape_by_tensor(x: Shaped, k: Shaped) -> Spec:
    require("iu", k)
    if any(differ(size, 1) for size in k.shape):
        raise UsageError(f"k must be one number, but has shape {shape_text(k.shape)}.")
    return _top_shape(x, None)


def _hits_shape(guesses: Shaped, labels: Shaped) -> Spec:
    check_labels(guesses, labels)
    return Spec(guesses.shape[:-1], BOOL)


_one_hot = Op("one_hot", kernels.one_hot, _one_hot_shape, flat, "one_hot({0}, {depth})")
_top_positions = Op("top_positions", kernels.top_positions, _top_shape, flat)
_top_positions_by_tensor = Op(
    "top_positions_by_tensor", kernels.top_positions_by_tensor, _top_shape_by_tensor, flat
)
pick: Op = Op(
    "pick",
    kernels.pick,
    like_last,
    each(lambda g, out, x, positions: _unpick(g, positions, x)),
    "{0}[{1}]",
)
_unpick: Op = Op(
    "unpick",
    kernels.unpick,
    like_last,
    each(lambda g, out, picked, positions, like: pick(g, positions)),
    shapes_from=2,
)
hits = Op("hits", kernels.hits, _hits_shape, flat, translatable("{1} is among {0}"))
