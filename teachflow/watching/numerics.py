"""`check_numerics`, which finds the first op that turns finite numbers into NaN or infinity.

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
from teachflow.core.program import Node
from teachflow.core.watch import Observer
from teachflow_kernels import elementwise
from teachflow_kernels.arrays import Array, array_module, host_copy

_HUGE = 1e10  # an input this large is the trouble, whatever the op
_TOO_LARGE = "The numbers have grown too large. Lower the learning rate, or scale the data down."
_FIXES = {
    "log": "log needs numbers above 0. For a cross-entropy, use the op that starts from the "
    "scores. Otherwise clip the input.",
    "sqrt": "sqrt needs numbers of 0 or more, and its slope at 0 is infinite. Add 1e-8 inside.",
    "divide": "Keep the divisor away from 0, for example by adding 1e-8 to it.",
    "exp": "exp overflows float32 above 88. Subtract the largest input first, or use softmax.",
    "power": "A negative number has no fractional power, and 0 has no negative one.",
}


class NumericsError(TeachflowError, FloatingPointError):
    """An op made NaN or infinity out of finite numbers."""


class NumericsCheck(Observer):
    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        bad = next((array for array in outputs if not _is_finite(array)), None)
        data = inputs[: node.op.shapes_from]
        # An op without data gives what it was asked for, such as a mask of −inf. One with a body
        # only hands on what the ops in there made, and they have been checked.
        if bad is not None and data and not node.blocks and all(map(_is_finite, data)):
            raise _refusal(node, [host_copy(array) for array in data], host_copy(bad))


def check_numerics() -> NumericsCheck:
    """Inside `with check_numerics():`, refuse the first op that makes NaN or infinity."""
    return NumericsCheck()


def _is_finite(array: Array) -> bool:
    return array.dtype.kind != "f" or bool(array_module(array).isfinite(array).all())


def _refusal(node: Node, inputs: list[Any], output: Any) -> NumericsError:
    operator, wrong = node.operator, ~np.isfinite(output)
    place = tuple(map(int, np.argwhere(wrong)[0]))
    what = "NaN" if np.isnan(output[place]) else str(output[place])
    inner = node.op.name.removeprefix("guarded_")
    op = operator.name + (f" (in its {inner})" if inner != operator.name else "")
    where = f", in {wrong.sum():,} of its {wrong.size:,} results" if wrong.size > 1 else ""
    numbers = [
        (tensor.name or f"input {position}", array)
        for position, (tensor, array) in enumerate(zip(node.inputs, inputs), 1)
        if array.dtype.kind in "iuf" and array.size and tensor.role != "literal"
    ]
    is_elementwise = getattr(node.op.kernel, "__module__", "") == elementwise.__name__
    given = [_describe(name, x, place if is_elementwise else None) for name, x in numbers[:3]]
    problem = f"{op} made {what} out of finite numbers{where}."
    error = NumericsError("\n  ".join([problem, *given]), _fix(node, [a for _, a in numbers]))
    error.written_at = operator.source
    return error


def _describe(name: str, array: Any, place: tuple[int, ...] | None) -> str:
    """An input's range and, if the op works element by element, the number at fault."""
    if array.size == 1:
        return f"Given {name} = {array.item():.4g}"
    spread = f"Given {name}, from {array.min():.4g} to {array.max():.4g}"
    if place is None:
        return spread
    own = [0 if size == 1 else i for i, size in zip(place[-array.ndim :], array.shape)]
    return f"{spread}: the first at fault is {array[tuple(own)]:.4g}, at {own}"


def _fix(node: Node, inputs: list[Any]) -> str:
    if any(np.abs(array).max() > _HUGE for array in inputs):
        return _TOO_LARGE
    operator = node.operator.forward or node.operator
    otherwise = "Follow these inputs back to where they left the range that this op can take."
    return _FIXES.get(operator.name) or _FIXES.get(node.op.name.removeprefix("guarded_"), otherwise)
