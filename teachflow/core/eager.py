"""Runs an op's kernel now: on the right device, without NumPy's warnings, and in sight of views."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import Context, copy_context
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from teachflow.core.errors import Shape
from teachflow.core.grouping import current_operator
from teachflow.core.journal import about_to_change
from teachflow.core.place import current_place, module_for
from teachflow.core.program import Node, open_blocks
from teachflow.core.tape import tapes
from teachflow.core.tensor import Spec, Tensor
from teachflow.core.watch import attached, observers, tell_failed
from teachflow_kernels.arrays import Array, ArrayModule, array_module, has_text, move

if TYPE_CHECKING:
    from teachflow.core.op import Op

# In this context NumPy does not warn of NaN. Entering it is ten times as fast as `np.errstate`.
quiet = Context()
quiet.run(np.seterr, all="ignore")


def run_kernel(
    op: Op, inputs: list[Tensor], attrs: dict[str, Any]
) -> tuple[list[Array], tuple[Array, ...]]:
    """The arrays that the kernel was given, and those that it made."""
    arrays = [x.numpy() if x.array is None else x.array for x in inputs]  # numpy() refuses
    xp = module_for(arrays)
    if xp is not np or array_module(*arrays) is not np:
        xp = np if has_text(arrays) else xp
        arrays = [_brought(x, xp) for x in inputs]
    if "stream" in attrs:  # a kernel cannot report that it draws random numbers
        about_to_change(attrs["stream"], "state")
    context = quiet.copy() if op.is_plain else _quiet_copy_of_context()
    for observer in observers():
        observer.op_started()
    try:
        return arrays, context.run(run_checked, op, arrays, attrs, xp)
    except BaseException as error:
        tell_failed(Node(op, inputs, [], attrs, current_operator(op.name)), arrays, error)
        raise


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
    """`op.apply(x, y)[0]`, by a shortcut if they are plain arrays and nobody watches."""
    if not (
        type(x) is type(y) is Tensor
        and type(x.array) is type(y.array) is np.ndarray
        and op.is_plain
        and current_place().xp is np
        and not (open_blocks.get() or (attached.get() and observers()) or x.tracked or y.tracked)
    ):
        return op.apply(x, y)[0]
    try:
        _check_once(op, x.shape, x.dtype, y.shape, y.dtype)
        output = Tensor.holding(quiet.copy().run(op.kernel, x.array, y.array))
    except Exception:
        return op.apply(x, y)[0]  # which explains the error
    for tape in tapes.get():
        tape.record(Node(op, [x, y], [output], {}, current_operator(op.name)))
    return output


@lru_cache(maxsize=4096)
def _check_once(op: Op, x_shape: Shape, x_dtype: Any, y_shape: Shape, y_dtype: Any) -> None:
    op.shape_rule(Spec(x_shape, x_dtype), Spec(y_shape, y_dtype))


def _brought(x: Tensor, xp: ArrayModule) -> Array:
    """A variable that has been needed on a GPU stays there, and is not copied at every step."""
    array = move(x.array, xp)
    if x.variable is not None and xp is not np:
        x.array = array
    return array


def _quiet_copy_of_context() -> Context:
    """The user's own kernel must see the user's own settings, such as print options."""
    context = copy_context()
    context.run(np.seterr, all="ignore")
    return context
