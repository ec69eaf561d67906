"""Runs an op's kernel now: on the right device, without NumPy's warnings, and in sight of views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import Context, copy_context
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy import ndarray

from teachflow.core.grouping import current_operator
from teachflow.core.journal import about_to_change
from teachflow.core.place import current_place, module_for
from teachflow.core.plan import SIGNATURES_REMEMBERED
from teachflow.core.program import Node, open_blocks
from teachflow.core.tape import tapes
from teachflow.core.tensor import Tensor
from teachflow.core.watch import attached, observers, tell_failed
from teachflow_kernels.arrays import ON_HOST, Array, ArrayModule, has_text, move

if TYPE_CHECKING:
    from teachflow.core.op import Op

Result = TypeVar("Result")
_holding = Tensor.holding

# In this context NumPy does not warn of NaN. Entering it is ten times as fast as `np.errstate`.
quiet = Context()
quiet.run(np.seterr, all="ignore")


def quietly(function: Callable[..., Result], *arguments: Any) -> Result:
    """As in `quiet`, but the function still sees the mode, and the user's print options."""
    context = copy_context()
    for variable, value in quiet.items():
        context.run(variable.set, value)
    return context.run(function, *arguments)


def run_kernel(
    op: Op, inputs: list[Tensor], attrs: dict[str, Any]
) -> tuple[list[Array], tuple[Array, ...]]:
    """The arrays that the kernel was given, and those that it made."""
    arrays: list[Array] = []
    signature: list[Any] = [*attrs.items()] if attrs else []
    xp, on_host = current_place().xp, True
    for x in inputs:
        arrays.append(x.array)
        signature += x.shape, x.dtype
        if not isinstance(x.array, ON_HOST):
            on_host = False
    if xp is not np or not on_host:
        arrays, xp = _on_one_device(inputs)
    if "stream" in attrs:  # a kernel cannot report that it draws random numbers
        about_to_change(attrs["stream"], "state")
        signature = []  # to remember this one would keep the stream alive
    for observer in attached.get() and observers():
        observer.op_started()
    try:
        if not op.is_plain:
            return arrays, quietly(run_checked, op, arrays, attrs, xp)
        _check_once(op, arrays, attrs, tuple(signature))
        results = quiet.copy().run(op.kernel, *arrays, **attrs)
    except BaseException as error:
        tell_failed(Node(op, inputs, [], attrs, current_operator(op.name)), arrays, error)
        raise
    return arrays, results if type(results) is tuple else (results,)


def run_checked(
    op: Op, arrays: Sequence[Array], attrs: dict[str, Any], xp: ArrayModule
) -> tuple[Array, ...]:
    """The shape rule and then the kernel, on bare arrays."""
    op.shape_rule(*arrays, **attrs)
    results = op.kernel(*arrays, **attrs, **({"xp": xp} if op.needs_xp else {}))
    return results if type(results) is tuple else (results,)


def is_plain(op: Op) -> bool:
    """Whether its kernel takes only arrays and settings, and runs none of the user's code."""
    ours = str(getattr(op.kernel, "__module__", "")).startswith("teachflow_kernels")
    return ours and not op.needs_xp


def of_two(op: Op, x: Any, y: Any) -> Tensor:
    """`op.apply(x, y)[0]` in half the time, for two arrays that need no history and no view."""
    if not (
        type(x) is type(y) is Tensor
        and not (x.tracked or y.tracked or open_blocks.get() or (attached.get() and observers()))
        and type(a := x.array) is type(b := y.array) is ndarray
        and (x.shape, x.dtype, y.shape, y.dtype) in op.checked  # which only a plain op fills
        and current_place().xp is np
    ):
        return op.apply(x, y)[0]
    try:
        output = _holding(quiet.copy().run(op.kernel, a, b))
    except Exception:
        return op.apply(x, y)[0]  # which explains the error
    for tape in tapes.get():
        tape.record(Node(op, [x, y], [output], {}, current_operator(op.name)))
    return output


def _check_once(op: Op, arrays: list[Array], attrs: dict[str, Any], signature: Any) -> None:
    """A shape rule costs more than a small kernel, and gives one answer for one signature."""
    try:
        if signature in op.checked:
            return
    except TypeError:  # a setting such as a list, which might change
        signature = None
    op.shape_rule(*arrays, **attrs)
    if signature and len(op.checked) < SIGNATURES_REMEMBERED:
        op.checked.add(signature)


def _on_one_device(inputs: list[Tensor]) -> tuple[list[Array], ArrayModule]:
    arrays = [x.numpy() if x.array is None else x.array for x in inputs]  # numpy() refuses
    xp = np if has_text(arrays) else module_for(arrays)
    return [_brought(x, xp) for x in inputs], xp


def _brought(x: Tensor, xp: ArrayModule) -> Array:
    """A variable that has been needed on a GPU stays there, and is not copied at every step."""
    array = move(x.array, xp)
    if x.variable is not None and xp is not np:
        x.array = array
    return array
