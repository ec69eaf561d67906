"""What a rewritten `if`, `while` or `for` does when it runs.

On a Python value it does what Python would. On a tensor, while a graph is being built, it becomes
a `cond` (see `branch_variables.py`) or a `while` (see `loop_variables.py`).
"""

from collections.abc import Callable, Collection, Sized
from functools import partial
from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.literals import is_tensor
from teachflow.core.program import current_block
from teachflow.core.tensor import Tensor
from teachflow.graphs.body import check_condition
from teachflow.graphs.branch_variables import graph_branch
from teachflow.graphs.loop_variables import graph_loop
from teachflow.graphs.slots import CHOICE, Slot, holder, slots
from teachflow.graphs.trace import current_dialect, to_core
from teachflow.ops.creation import shape_of

__all__ = ["alone", "and_", "choose", "for_", "if_", "not_", "or_", "slots", "while_"]

Code = Callable[[], Any]
Slots = Callable[[], list[Slot]]


def if_(test: Any, if_true: Code, if_false: Code, slots: Slots) -> None:
    if _in_graph(test):
        graph_branch(truth(test), if_true, if_false, slots())
    elif test:
        if_true()
    else:
        if_false()


def choose(test: Any, if_true: Code, if_false: Code) -> Any:
    """`a if test else b`."""
    if not _in_graph(test):
        return if_true() if test else if_false()
    value = holder(CHOICE)
    graph_branch(truth(test), lambda: value.set(if_true()), lambda: value.set(if_false()), [value])
    return value.get()


def and_(a: Any, b: Code) -> Any:
    return choose(a, b, lambda: a)


def or_(a: Any, b: Code) -> Any:
    return choose(a, lambda: a, b)


def not_(x: Any) -> Any:
    return current_dialect().wrap(ops.logical_not(truth(x))) if _in_graph(x) else not x


def alone(target: Any) -> Any:
    """In a graph `row[i] = v` changes `row` alone, even if it was taken from another tensor."""
    if current_block() and hasattr(type(target), "_leave_base_"):
        target._leave_base_()
    return target


def while_(test: Code, turn: Code, slots: Slots, stopped: Code, needed: Collection[str]) -> None:
    """Turns are Python's own until the test, or a `break`, comes to depend on a tensor."""

    def going() -> Any:
        return choose(stopped(), lambda: False, lambda: _plain_truth(test()))

    while not _in_graph(first := going()):
        if not first:
            return
        turn()
    graph_loop(truth(first), turn, lambda: truth(going()), slots(), needed)


def for_(
    items: Any, turn: Callable[[Any], None], slots: Slots, stopped: Code, needed: Collection[str]
) -> None:
    if _in_graph(items):
        return _for_rows(to_core(items), turn, slots, stopped, needed)
    if hasattr(type(items), "_traced_loop_") and current_block():  # a dataset, read by ops
        has_more, take = items._traced_loop_()
        return while_(has_more, lambda: turn(take()), slots, stopped, needed)
    for item in items:
        if_(stopped(), lambda: None, partial(turn, item), slots)
        if stopped() is True:
            return
        if _in_graph(stopped()) and not isinstance(items, Sized | zip | enumerate):
            raise UsageError(
                f"A tensor decides when this loop ends, but a {type(items).__name__} does not say "
                "how many iterations to trace.",
                "Loop over a list, a range or a tensor, or write a `while`.",
            )


def _for_rows(
    rows: Tensor, turn: Callable[[Any], None], slots: Slots, stopped: Code, needed: Collection[str]
) -> None:
    if not rows.shape:
        raise WrongTypeError(
            "A single number has no rows to loop over.", "Loop over a range of it."
        )
    wrap, position = current_dialect().wrap, holder("position", Tensor(0))
    count = shape_of(rows)[0] if rows.shape[0] is None else rows.shape[0]

    def next_turn() -> None:
        now = to_core(position.get())
        turn(wrap(ops.take(rows, now)))
        position.set(now + 1)

    def test() -> Any:
        return wrap(to_core(position.get()) < count)

    while_(test, next_turn, lambda: [position, *slots()], stopped, needed)


def truth(value: Any) -> Tensor:
    """One true or false. As in Python, a number is true unless it is 0."""
    tensor = to_core(value)
    tensor = tensor if tensor.dtype.kind == "b" else tensor != 0
    check_condition(tensor)
    return ops.reshape(tensor, []) if tensor.shape else tensor


def _plain_truth(value: Any) -> Any:
    return current_dialect().wrap(truth(value)) if _in_graph(value) else bool(value)


def _in_graph(value: Any) -> bool:
    return is_tensor(value) and current_block() is not None
