"""The variables after a traced `if`, which hold the `cond`'s output where the branches differ."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.literals import is_tensor
from teachflow.core.program import Block, current_block
from teachflow.core.tensor import Tensor
from teachflow.graphs.body import Body, either
from teachflow.graphs.branches import join_branches
from teachflow.graphs.jumps import RESULT, RETURNED, SKIP
from teachflow.graphs.nests import leaves, map_structure, outline, refill
from teachflow.graphs.slots import UNSET, Slot, as_alike, described, placeholder
from teachflow.graphs.trace import current_dialect, to_core

Pair = tuple[Tensor, Tensor]
DEEPEST = 64  # branches within branches


def graph_branch(
    condition: Tensor, if_true: Callable[[], Any], if_false: Callable[[], Any], slots: list[Slot]
) -> None:
    """Trace both branches from the same values, and leave the slots with what the run will pick."""
    parent, before = current_block(), [slot.get() for slot in slots]
    assert parent is not None
    _refuse_recursion(parent)
    bodies = Body(parent, "if true"), Body(parent, "if false")
    yes, no = (_ending(*branch, slots, before) for branch in zip(bodies, (if_true, if_false)))
    pairs: dict[tuple[Slot, int], Pair] = {}  # for each leaf that differs between the branches
    for slot in slots:
        a, b = yes[slot], no[slot]
        if a is UNSET and _may_go_without(slot, yes):
            a = _filler(b)
        if b is UNSET and _may_go_without(slot, no):
            b = _filler(a)
        slot.set(b if a is UNSET else a)
        if a is b or (not slot.is_variable and (a is UNSET or b is UNSET)):
            continue
        if a is UNSET or b is UNSET:
            slot.lose(
                "gets a value in only one branch of an `if` that depends on a tensor.",
                "Give it a value before the `if`, or in both branches.",
            )
            continue
        try:
            pairs |= {(slot, i): pair for i, pair in _differences(a, b, bodies).items()}
        except TeachflowError:
            slot.lose(
                f"is {described(a)} in one branch and {described(b)} in the other, and a tensor "
                "chooses between them.",
                "Give both the same structure, dtype and number of axes.",
            )
    for (slot, i), output in zip(pairs, join_branches(condition, *bodies, list(pairs.values()))):
        output.name, values = parent.new_name(slot.label), leaves(slot.get())
        values[i] = current_dialect().wrap(output)
        slot.set(refill(slot.get(), values))


def _refuse_recursion(block: Block | None) -> None:
    for _ in range(DEEPEST):
        block = block and block.parent
    if block:
        raise UsageError(
            f"Branches are nested {DEEPEST} deep here. Tracing enters both sides of each, so a "
            "function that calls itself until a tensor says stop would never end.",
            "Write it as a `while` loop.",
        )


def _ending(
    body: Body, branch: Callable[[], Any], slots: list[Slot], before: list[Any]
) -> dict[Slot, Any]:
    """What the slots hold at the end of one branch."""
    for slot, value in zip(slots, before):
        slot.set(value.copy() if type(value) is np.ndarray else value)  # `+=` would write to it
    with body.building():
        branch()
    return {slot: slot.get() for slot in slots}


def _may_go_without(slot: Slot, ending: dict[Slot, Any]) -> bool:
    """A branch needs no result if it has not returned, and no variable if it has jumped away."""
    flags = [value for s, value in ending.items() if s.name.startswith((RETURNED, SKIP))]
    return slot.name == RESULT or (slot.is_variable and any(flag is True for flag in flags))


def _filler(value: Any) -> Any:
    return map_structure(lambda x: placeholder(to_core(x)) if is_tensor(x) else x, value)


def _differences(a: Any, b: Any, bodies: Sequence[Body]) -> dict[int, Pair]:
    if outline(a) != outline(b):
        raise UsageError("The structures differ.")
    found = {}
    for i, pair in enumerate(zip(leaves(a), leaves(b))):
        x, y = pair
        if x is y or (type(x) is type(y) and isinstance(x, int | float | str) and x == y):
            continue
        values = []
        for body, leaf in zip(bodies, pair):
            with body.building():  # a variable is read inside its branch
                values.append(to_core(leaf) if is_tensor(leaf) else leaf)
        x, y = as_alike(values)
        either(x, y, "it")
        found[i] = x, y
    return found
