"""`check_numerics`, which finds where a NaN or an infinity begins: in an op, a weight or the data.

>>> from teachflow import ops
>>> with check_numerics():  # doctest: +ELLIPSIS
...     ops.sqrt([4.0, -1.0])
Traceback (most recent call last):
teachflow...sqrt...NaN...

By the time the loss shows it, a NaN has spread to every weight. So look at each op as it runs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import TeachflowError
from teachflow.core.naming import label_now
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.core.watch import Observer
from teachflow_kernels import elementwise
from teachflow_kernels.arrays import Array, array_module, host_copy

_HUGE = 1e10  # an input this large is the trouble, whatever the op
_TOO_LARGE = "The numbers have grown too large. Lower the learning rate, or scale the data down."
_FIXES = {
    "log": "log needs numbers above 0. For a cross-entropy, use the op that starts from the "
    "scores. Otherwise clip the input.",
    "sqrt": "sqrt needs 0 or more, and its derivative at 0 is infinite. Add 1e-8 inside.",
    "divide": "Keep the divisor away from 0, for example by adding 1e-8 to it.",
    "exp": "exp overflows float32 above 88. Subtract the largest input first, or use softmax.",
    "power": "A negative number has no fractional power, and 0 has no negative one.",
}
_START_AGAIN = (
    "An earlier step caused this. Make the model and its optimizer again, and train under "
    "check_numerics() from the first step."
)
_CLEAN = "If it is data, fill in or drop the missing values. If not, compute it under this check."
_INFINITIES = (
    "inf − inf, 0 · inf and inf / inf have no value. Keep infinity out of the data. Add a mask of "
    "-inf just before the softmax, and leave each row one place that is not masked."
)


class NumericsError(TeachflowError, FloatingPointError):
    """An op made NaN or infinity, or was given a weight or data that already held it."""


class NumericsCheck(Observer):
    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        data = inputs[: node.op.shapes_from]
        # An op without data gives what it was asked for, such as a mask of −inf. One with a body
        # only hands on what the ops in there made, and they have been checked.
        if not data or node.blocks or all(map(is_finite, outputs)):
            return
        given = [host_copy(array) for array in data]
        error = _inherited(node, given) or _made(node, given, outputs)
        if error:
            error.written_at = node.operator.source
            raise error


def check_numerics() -> NumericsCheck:
    """Inside `with check_numerics():`, refuse the first op that makes NaN or infinity.

    A weight or data that already holds NaN is refused too. A mask of minus infinity is allowed.
    """
    return NumericsCheck()


def is_finite(array: Array) -> bool:
    return array.dtype.kind != "f" or bool(array_module(array).isfinite(array).all())


def _inherited(node: Node, inputs: list[Any]) -> NumericsError | None:
    """Every op's result is checked, so a NaN among the inputs was there before the check began."""
    for position, (tensor, array) in enumerate(zip(node.inputs, inputs), 1):
        if is_finite(array):
            continue
        what, wrong = "NaN", np.isnan(array)
        if tensor.role == "parameter" and not wrong.any():
            what, wrong = "inf", np.isposinf(array)  # with only −inf, it may be a mask
        if wrong.any():
            where = f", in {wrong.sum():,} of its {wrong.size:,} numbers" if wrong.size > 1 else ""
            first = f"; the first is at {np.argwhere(wrong)[0].tolist()}" if where else ""
            who, op = _subject(tensor, position), node.operator.name
            problem = f"{who} was already {what} when {op} read it{where}{first}."
            is_kept = tensor.role in ("parameter", "state")
            return NumericsError(problem, _START_AGAIN if is_kept else _CLEAN)
    return None


def _subject(tensor: Tensor, position: int) -> str:
    kinds = {"parameter": "weight", "state": "variable", "input": "fed input"}
    name = label_now(tensor)
    return f"The {kinds.get(tensor.role, 'tensor')} {name}" if name else f"Input {position}"


def _made(node: Node, inputs: list[Any], outputs: Sequence[Array]) -> NumericsError | None:
    """An infinity that the op was given, such as a mask, may pass, but must not turn into NaN."""
    from_finite = all(map(is_finite, inputs))
    for output in (host_copy(array) for array in outputs if not is_finite(array)):
        wrong = ~np.isfinite(output) if from_finite else np.isnan(output)
        if wrong.any():
            return _refusal(node, inputs, output, wrong)
    return None


def _refusal(node: Node, inputs: list[Any], output: Any, wrong: Any) -> NumericsError:
    operator, from_finite = node.operator, all(map(is_finite, inputs))
    place = tuple(map(int, np.argwhere(wrong)[0]))
    what = "NaN" if np.isnan(output[place]) else str(output[place])
    inner = node.op.name.removeprefix("guarded_")
    op = operator.name + (f" (in its {inner})" if inner != operator.name else "")
    where = f", in {wrong.sum():,} of its {wrong.size:,} results" if wrong.size > 1 else ""
    numbers = [
        (label_now(tensor) or f"input {position}", array)
        for position, (tensor, array) in enumerate(zip(node.inputs, inputs), 1)
        if array.dtype.kind in "iuf" and array.size and tensor.role != "literal"
    ]
    is_elementwise = getattr(node.op.kernel, "__module__", "") == elementwise.__name__
    given = [_describe(name, x, place if is_elementwise else None) for name, x in numbers[:3]]
    problem = f"{op} made {what} out of {'finite numbers' if from_finite else 'infinity'}{where}."
    fix = _fix(node, [array for _, array in numbers]) if from_finite else _INFINITIES
    return NumericsError("\n  ".join([problem, *given]), fix)


def _describe(name: str, array: Any, place: tuple[int, ...] | None) -> str:
    """An input's range and, if the op works element by element, the number at fault."""
    if array.size == 1:
        return f"Given {name} = {array.item():.4g}"
    spread = f"Given {name}, from {array.min():.4g} to {array.max():.4g}"
    if place is None:
        return spread
    own = [0 if size == 1 else i for i, size in zip(place[-array.ndim :], array.shape)]
    return f"{spread}: the first bad value is {array[tuple(own)]:.4g}, at {own}"


def _fix(node: Node, inputs: list[Any]) -> str:
    if any(np.abs(array).max() > _HUGE for array in inputs):
        return _TOO_LARGE
    operator = node.operator.forward or node.operator
    otherwise = "Follow these inputs back to where they left the range that this op can take."
    return _FIXES.get(operator.name) or _FIXES.get(node.op.name.removeprefix("guarded_"), otherwise)
