"""Where is the learning rate of a step that we did not write? Each dialect keeps it elsewhere.

So we try each place in turn, and keep the one that changes what the updates are given.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.program import Node, Program
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.core.watch import Observer
from teachflow.notebook.playground.rehearsing import rehearsing
from teachflow.ops import updates
from teachflow.training.optimizers import Optimizer
from teachflow_kernels.arrays import Array, host_copy

_RATE = 2  # an update op takes the weight, its gradient, the rate, and then its memory


class Dial(NamedTuple):
    rate: float  # where the student left it
    turn: Callable[[float], object]


def find_dial(step: Callable[[], object], reached: Sequence[Any]) -> Dial | None:
    """The one fixed rate of the step's updates. A schedule, or several rates, have no dial."""
    usual = _Updates.of(step)
    for dials in _candidates(usual, reached):
        if len({dial.rate for dial in dials}) == 1:
            dial = Dial(dials[0].rate, partial(_turn_all, dials))
            try:
                dial.turn(dial.rate / 2 or 0.001)
                if _Updates.of(step).numbers != usual.numbers:
                    return dial
            finally:
                dial.turn(dial.rate)
    return None


class _Updates(Observer):
    """Notes the rates that a step's updates read, and every other lone number beside them."""

    def __init__(self) -> None:
        self.rates: dict[Tensor, tuple[float, Program | None]] = {}
        self.numbers: list[bytes] = []
        self._program: Program | None = None

    @classmethod
    def of(cls, step: Callable[[], object]) -> "_Updates":
        with rehearsing(step), cls() as seen:
            step()
        return seen

    def run_started(self, program: Program) -> None:
        self._program = program

    def run_ended(self) -> None:
        self._program = None

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if node.operator.phase != "update":
            return
        self.numbers += [host_copy(x).tobytes() for x in inputs if getattr(x, "size", 0) == 1]
        if getattr(updates, node.op.name, None) is node.op and len(inputs) > _RATE:
            as_written = float(str(host_copy(inputs[_RATE]).flat[0]))  # a float32 0.1 stays 0.1
            self.rates[node.inputs[_RATE]] = as_written, self._program


def _candidates(seen: _Updates, reached: Sequence[Any]) -> Iterator[list[Dial]]:
    # A dialect's optimizer that keeps its rate in a way of its own.
    own = [thing._rate_dial_() for thing in reached if hasattr(type(thing), "_rate_dial_")]
    yield [Dial(*dial) for dial in own if dial]
    # A variable that the updates read.
    yield [
        Dial(rate, partial(_store, tensor.variable))
        for tensor, (rate, _) in seen.rates.items()
        if tensor.variable is not None and tensor.variable.persistent
    ]
    # A number that is written into a Program.
    yield [
        Dial(rate, partial(_rewrite, program, tensor))
        for tensor, (rate, program) in seen.rates.items()
        if program is not None and tensor.role == "literal"
    ]
    # A number that a core optimizer hands to each eager update.
    yield [
        Dial(thing.learning_rate, partial(setattr, thing, "learning_rate"))
        for thing in reached
        if isinstance(thing, Optimizer) and isinstance(thing.learning_rate, float)
        if not thing.in_a_program
    ]


def _turn_all(dials: Sequence[Dial], rate: float) -> None:
    for dial in dials:
        dial.turn(rate)


def _store(variable: Variable, rate: float) -> None:
    variable.store(np.full(variable.load().shape, rate, variable.dtype))


def _rewrite(program: Program, literal: Tensor, rate: float) -> None:
    literal.array, literal.name = np.array(rate, literal.dtype), f"{rate:g}"
    program.plans.clear()  # they hold the old number
