"""The variables that change from one iteration of a traced loop to the next.

Each tensor or number that the body may assign to goes in a Variable, which `looping` carries.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.literals import is_tensor
from teachflow.core.program import Block, current_block
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.graphs.jumps import RESULT
from teachflow.graphs.loops import holding, looping
from teachflow.graphs.nests import leaves, map_structure, outline, refill
from teachflow.graphs.slots import (
    UNSET,
    Disagreement,
    Slot,
    as_alike,
    described,
    is_number,
    placeholder,
)
from teachflow.graphs.trace import current_dialect, to_core
from teachflow.ops.shapes import differ


class _Again(Exception):
    """A Python number has turned out to stand for another kind of tensor: trace the body again."""


def graph_loop(
    first: Tensor,
    turn: Callable[[], Any],
    going: Callable[[], Tensor],
    slots: list[Slot],
    needed: Collection[str] = (),
) -> None:
    """Repeat `turn`: if `first` holds, and then while `going()` does.

    `needed` names the variables that are read after the loop, even if they had no value before it.
    """
    parent = current_block()
    assert parent is not None
    states = [_State(slot, parent) for slot in slots]
    condition = holding(first, parent.new_name("keep_going"))
    try:
        with looping(condition):
            for state in states:
                state.enter()
            turn()
            condition.bind(going())
            ends = {to_core(x) for slot in slots for x in leaves(slot.get()) if is_tensor(x)}
            for state in states:
                state.leave(ends, needed)
    except _Again:
        for state in states:
            state.slot.set(state.before)
        return graph_loop(first, turn, going, slots, needed)
    for state in states:
        state.finish(first)


class _State:
    """One slot on its way through a loop."""

    def __init__(self, slot: Slot, parent: Block) -> None:
        self.slot, self.parent, self.before = slot, parent, slot.get()
        self.carried: Any = UNSET  # the slot's nest, with a Variable for each leaf
        self.inside: Any = UNSET  # the same nest, as a turn finds it
        self.is_new = False  # whether only a turn can give it a value
        if self.before is not UNSET and (self.before is not None or slot.name == RESULT):
            with suppress(TeachflowError):
                self.carried = map_structure(self._variable, self.before)

    def _variable(self, leaf: Any) -> Variable:
        return holding(to_core(leaf), self.slot.label)

    def enter(self) -> None:
        if self.carried is not UNSET:
            self.inside = _read(self.carried)
            self.slot.set(refill(self.inside, leaves(self.inside)))  # a copy: `+=` may grow it
        elif self.before is not UNSET and self.slot.is_variable:
            self.slot.lose(
                f"is {described(self.before)} before a loop that depends on a tensor, and is "
                "assigned in it. Only tensors and numbers can change between iterations.",
                "Start it as a tensor or a number.",
            )

    def leave(self, ends: set[Tensor], needed: Collection[str]) -> None:
        after, name = self.slot.get(), self.slot.name
        if _same(after, self.inside):  # no turn changes it
            self.carried = UNSET
            self.slot.set(self.before)
        elif self.carried is not UNSET:
            self._carry(after, ends)
        elif name == RESULT or name in needed:
            self.carried, self.is_new = map_structure(self._new_variable, after), name != RESULT
        elif self.slot.is_variable:
            self.slot.lose(
                "gets its first value inside a loop that depends on a tensor.",
                "Give it a value before the loop.",
            )

    def _new_variable(self, leaf: Any) -> Any:
        if not is_tensor(leaf):
            return leaf
        variable = Variable(self.slot.label, to_core(leaf).spec)
        self.parent.write(variable, placeholder(to_core(leaf)))
        variable.bind(to_core(leaf))
        return variable

    def _carry(self, after: Any, ends: set[Tensor]) -> None:
        starts = [to_core(leaf) for leaf in leaves(self.inside)]
        with suppress(TeachflowError):
            if after is not UNSET and outline(after) == outline(self.inside):
                tensors = [as_alike(pair)[1] for pair in zip(starts, leaves(after))]
                if all(map(_fits, starts, tensors)):
                    for variable, tensor in zip(leaves(self.carried), tensors):
                        variable.bind(tensor)
                    return
                if is_number(self.before) and _can_become(starts[0], tensors[0]):
                    shape: Any = tensors[0].shape
                    self.before = Tensor(np.full(shape, self.before), tensors[0].dtype)
                    raise _Again
        problem = (
            f"is {described(self.inside)} when an iteration starts, and "
            f"{'nothing' if after is UNSET else described(after)} when it ends.",
            "Give it its final dtype and shape before the loop, and keep them.",
        )
        body = current_block()
        assert body is not None
        if not starts or not ends.union(*(n.inputs for n in body.nodes)).isdisjoint(starts):
            raise Disagreement(f"{self.slot} {problem[0]}", problem[1])
        self.carried = UNSET  # no turn reads the old value, so the name was merely used again
        self.slot.lose(*problem)

    def finish(self, first: Tensor) -> None:
        if self.carried is not UNSET:
            self.slot.set(_read(self.carried))
        if self.is_new and any(isinstance(leaf, Variable) for leaf in leaves(self.carried)):
            ops.tap(first, partial(_require_a_turn, self.slot.label))


def _read(nest: Any) -> Any:
    wrap = current_dialect().wrap
    return map_structure(lambda x: wrap(x.read()) if type(x) is Variable else x, nest)


def _same(a: Any, b: Any) -> bool:
    return outline(a) == outline(b) and all(x is y for x, y in zip(leaves(a), leaves(b)))


def _fits(start: Tensor, end: Tensor) -> bool:
    alike = (start.dtype, start.ndim) == (end.dtype, end.ndim)
    return alike and not any(map(differ, start.shape, end.shape))


def _can_become(number: Tensor, end: Tensor) -> bool:
    return None not in end.shape and np.can_cast(number.dtype, end.dtype, "same_kind")


def _require_a_turn(name: str, looped: bool) -> None:
    if not looped:
        raise UsageError(
            f"the loop ran no iteration, so {name!r} has no value.", "Give it one before the loop."
        )
