"""The shape rules that families of ops share: whether operands fit, and what they will give.

A rule reads only `.shape` and `.dtype`. It runs on tensors while a Program is built, where a size
may be None, and again on the real arrays. No rule promotes a dtype: mixing two is refused.
"""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any, Protocol

import numpy as np

from teachflow.core.errors import Shape, ShapeError, WrongTypeError, shape_text
from teachflow.core.tensor import Spec
from teachflow_kernels.arrays import Axes

BOOL, INT64 = np.dtype(bool), np.dtype("int64")
_KINDS = {"f": "floats", "iu": "integers", "iuf": "numbers", "b": "booleans"}


class Shaped(Protocol):
    @property
    def shape(self) -> Shape: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...


def require(kinds: str, x: Shaped) -> None:
    if x.dtype.kind not in kinds:
        example = "bool" if kinds == "b" else "int64" if kinds == "iu" else "float32"
        raise WrongTypeError(
            f"it needs {_KINDS[kinds]}, not {x.dtype}.", f"Cast to {example} first."
        )


def only(kinds: str, rule: Callable[..., Spec]) -> Callable[..., Spec]:
    """The same rule, for operands of these kinds of dtype alone."""

    def narrowed(x: Shaped, *others: Shaped, **attrs: Any) -> Spec:
        require(kinds, x)
        return rule(x, *others, **attrs)

    return narrowed


def common_dtype(first: Shaped, *others: Shaped) -> np.dtype[Any]:
    for other in others:
        if other.dtype != first.dtype:
            fix = "Cast one to the other's dtype."
            if "b" in (first.dtype.kind, other.dtype.kind):
                fix += " To keep x only where a condition holds, write where(condition, x, 0)."
            elif "float64" in (first.dtype.name, other.dtype.name):
                fix += " NumPy makes float64 unless told: use .astype('float32')."
            raise WrongTypeError(f"it cannot mix {first.dtype} with {other.dtype}.", fix)
    return first.dtype


def differ(a: int | None, b: int | None) -> bool:
    """Whether two sizes are known to be different."""
    return a is not None and b is not None and a != b


def fits(x: Shaped, shape: Shape) -> bool:
    """Whether `x` may have this shape."""
    return len(x.shape) == len(shape) and not any(map(differ, x.shape, shape))


def stretches(shape: Shape, to: Shape) -> bool:
    """Whether broadcasting may turn the first shape into the second."""
    pairs = zip(reversed(shape), reversed(to))
    return len(shape) <= len(to) and not any(a != 1 and differ(a, b) for a, b in pairs)


def checked_axis(axis: int, rank: int) -> int:
    if (shape := getattr(axis, "shape", ())) not in [(), (1,)]:  # as in concat(a, b)
        raise WrongTypeError(f"an axis is a whole number, not an array of {shape_text(shape)}.")
    if not -rank <= axis < rank:
        fix = f"Axes count from 0, so the last is axis {rank - 1}." if rank else "It is one number."
        raise ShapeError(f"there is no axis {axis} among {rank}.", fix)
    return axis % rank


def checked_axes(axes: Axes, rank: int) -> list[int]:
    if axes is None:
        return list(range(rank))
    found = [checked_axis(axis, rank) for axis in (axes if isinstance(axes, tuple) else [axes])]
    if len(set(found)) < len(found):
        raise ShapeError(f"an axis is named twice in {axes}.", "Name each axis once.")
    return found


def same(x: Shaped, **attrs: Any) -> Spec:
    return Spec(x.shape, x.dtype)


def like_last(x: Shaped, *others: Shaped, **attrs: Any) -> Spec:
    """The dtype of the first operand in the shape of the last, as most gradients have."""
    return Spec(others[-1].shape, x.dtype)


def fix_for_shapes(a: Shape, b: Shape) -> str:
    """What to do about two shapes that should be equal, or "" if the cause is not clear."""
    if [size for size in a if size != 1] == [size for size in b if size != 1]:
        return "Reshape one of them: x[:, 0] drops a last axis of 1, and y[:, None] adds one."
    return "If they are batches, give both the same number of samples." if a[1:] == b[1:] else ""


def identical(x: Shaped, y: Shaped) -> Spec:
    wrong = [axis for axis, pair in enumerate(zip(x.shape, y.shape)) if differ(*pair)]
    if wrong or len(x.shape) != len(y.shape):
        raise ShapeError(
            f"shapes {shape_text(x.shape)} and {shape_text(y.shape)} must be the same.",
            fix_for_shapes(x.shape, y.shape),
            [(operand, axis) for axis in wrong for operand in (0, 1)],
        )
    return Spec(x.shape, common_dtype(x, y))


def broadcast_shapes(a: Shape, b: Shape) -> Shape:
    """Line the shapes up at their right ends. A size of 1, or a missing one, stretches."""
    if a == b:
        return a
    sizes = []
    for back, (m, n) in enumerate(zip_longest(reversed(a), reversed(b), fillvalue=1), 1):
        if differ(m, n) and 1 not in (m, n):
            raise ShapeError(
                f"shapes {shape_text(a)} and {shape_text(b)} do not broadcast: {m} is not {n}.",
                "Counted from the right, each pair of sizes must be equal, or one of them 1.",
                [(0, len(a) - back), (1, len(b) - back)],
            )
        sizes.append(n if m == 1 or (m is None and n != 1) else m)
    return tuple(reversed(sizes))


def broadcast(x: Shaped, y: Shaped) -> Spec:
    return Spec(broadcast_shapes(x.shape, y.shape), common_dtype(x, y))


def compare(x: Shaped, y: Shaped) -> Spec:
    return Spec(broadcast(x, y).shape, BOOL)


def reduce(x: Shaped, axis: Axes, keepdims: bool) -> Spec:
    gone = checked_axes(axis, len(x.shape))
    sizes = [
        1 if i in gone else size for i, size in enumerate(x.shape) if keepdims or i not in gone
    ]
    return Spec(tuple(sizes), x.dtype)
