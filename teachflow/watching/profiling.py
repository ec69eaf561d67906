"""`profile()`, which times every op and measures the memory of its results.

>>> from teachflow import ops
>>> with profile() as p:
...     y = ops.tanh([1.0, 2.0])
>>> p.costs[0].op  # the slowest
'tanh'
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from teachflow.core.display import SavesItsView
from teachflow.core.grouping import Operator, Phase
from teachflow.core.program import Node
from teachflow.core.watch import Observer, attached
from teachflow.watching.memory import Timeline, owner_of
from teachflow_kernels.arrays import Array, array_module


@dataclass
class Cost:
    """What all the calls of one operator took."""

    op: str
    phase: Phase
    calls: int = 0
    seconds: float = 0.0  # a loop or a branch is not charged for its body
    bytes: int = 0  # of the new arrays that it returned, whether or not they were soon freed


class Profile(Observer, SavesItsView):
    """Adds up time and memory by operator. `seconds` is all the time that the block took."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.timeline = Timeline()
        self._costs: dict[tuple[str, Phase], Cost] = {}
        self._running: list[Cost] = []  # one for each op under way, outermost first
        self._call: tuple[Operator, int] | None = None  # the latest, and its first node's serial

    @property
    def costs(self) -> list[Cost]:
        """Slowest first."""
        return sorted(self._costs.values(), key=lambda cost: -cost.seconds)

    @property
    def peak_bytes(self) -> int:
        """The most memory that tensors held at once, parameters included."""
        return self.timeline.peak_bytes

    def __enter__(self) -> Self:
        attached.push(self, outermost=True)  # told first, so no op is charged for other observers
        self._entered = self._last = time.perf_counter()
        return self

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self.seconds += time.perf_counter() - self._entered
        self._running.clear()
        self._call = None
        self.timeline.stop()

    def run_ended(self) -> None:
        self.timeline.release_feed()

    def op_started(self) -> None:
        if self._running:
            self._running[-1].seconds += time.perf_counter() - self._last
        self._running.append(Cost("", "forward"))
        self._last = time.perf_counter()

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if (xp := array_module(*outputs)) is not np:
            xp.cuda.Device().synchronize()  # a GPU kernel returns before its work is done
        now, operator = time.perf_counter(), node.operator
        key = operator.name, operator.phase
        cost = self._costs.setdefault(key, Cost(*key))
        if self._running:
            cost.seconds += self._running.pop().seconds + now - self._last
        cost.bytes += _new_bytes(inputs, outputs)
        self.timeline.saw(node, inputs, outputs)
        if self._call is None or self._call[0] is not operator or self._call[1] == node.serial:
            self._call, cost.calls = (operator, node.serial), cost.calls + 1
        self._last = time.perf_counter()

    def __repr__(self) -> str:
        return f"<Profile of {sum(cost.calls for cost in self.costs):,} calls>"


def profile() -> Profile:
    """Measure each op that runs inside `with profile() as p:`, in any dialect."""
    return Profile()


def _new_bytes(inputs: Sequence[Array], outputs: Sequence[Array]) -> int:
    """A reshaped or sliced input costs nothing: it is a view of memory that was there already."""
    old = {id(owner_of(array)) for array in inputs}
    return sum(getattr(array, "nbytes", 0) for array in outputs if id(owner_of(array)) not in old)
