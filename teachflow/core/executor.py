"""What does `Executor.run` do? It checks the feed, runs every node, and hands back the fetches.

>>> from teachflow import Program, input
>>> with Program() as program:
...     doubled = input("x", [None]) * 2
>>> Executor().run(program, feed={"x": [1.0, 2.0]}, fetch_list=[doubled])
[array([2., 4.], dtype=float32)]

Parameters change only after the last node has run, so a run that fails leaves them as they were.
Read `../ops/arithmetic.py` next.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from teachflow.core.eager import quietly
from teachflow.core.errors import WrongTypeError
from teachflow.core.feeding import as_feed, fed_array, required
from teachflow.core.place import CPUPlace, Place, current_place, module_for, placed, using
from teachflow.core.plan import Plan
from teachflow.core.program import Program
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable, store_together
from teachflow.core.watch import observers
from teachflow_kernels.arrays import Array, ArrayModule, array_module, host_copy

Target = Tensor | Variable


class Executor:
    """Runs Programs on one Place."""

    def __init__(self, place: Place | None = None) -> None:
        if not isinstance(place, Place | None):
            raise WrongTypeError(
                f"An Executor needs a Place, but got {place!r:.60}.",
                "Write Executor(CPUPlace()), with both pairs of brackets.",
            )
        self.place = place or CPUPlace()

    def run(
        self,
        program: Program,
        feed: Mapping[str, Any] | None = None,
        fetch_list: Sequence[Target | str] | Target | str | None = None,
    ) -> list[Any]:
        """Run the whole Program once, and return a NumPy array for each item of `fetch_list`."""
        if not isinstance(program, Program):
            raise WrongTypeError(f"run needs a Program, but got a {type(program).__name__}.")
        items = [fetch_list] if isinstance(fetch_list, Target | str) else fetch_list or ()
        targets = [_target(program, item) for item in items]
        arrays = {name: fed_array(program, name, value) for name, value in as_feed(feed).items()}
        return [host_copy(array) for array in execute(program, arrays, targets, self.place)]


def execute(
    program: Program, feed: Mapping[str, Array], targets: Sequence[Target], place: Place
) -> list[Array]:
    """Run a Program on a feed that the caller has checked. The results stay on the device."""
    key = tuple(map(id, targets))
    if key not in program.plans:
        program.plans[key] = Compiled(program, targets)
    compiled: Compiled = program.plans[key]
    return compiled.run([required(program, feed, tensor) for tensor in compiled.fed], place)


class Compiled:
    """A Program made ready to give these targets. Traced functions run this way too."""

    def __init__(
        self, program: Program, targets: Sequence[Target], fed: list[Tensor] | None = None
    ) -> None:
        for check in program.preconditions:
            check()
        program.preconditions.clear()
        self._program, self._targets = program, list(targets)
        fetched = [program.read(t) if isinstance(t, Variable) else t for t in targets]
        for tensor in fetched:
            program.use(tensor)
        self._stored = [variable for variable in dict(program.writes) if variable.persistent]
        self._outputs = fetched + [program.latest[variable] for variable in self._stored]
        used = {*self._outputs, *(tensor for node in program.nodes for tensor in node.inputs)}
        self.fed = [x for x in program.inputs.values() if x in used] if fed is None else fed
        self._loaded = [variable for variable, tensor in program.reads.items() if tensor in used]
        self._inputs = self.fed + [program.reads[variable] for variable in self._loaded]
        self._plans: dict[ArrayModule, Plan] = {}

    def plan(self, xp: ArrayModule) -> Plan:
        if xp not in self._plans:
            self._plans[xp] = Plan(self._program.nodes, self._inputs, self._outputs, xp)
        return self._plans[xp]

    def run(self, fed: Sequence[Array], place: Place | None = None) -> list[Array]:
        """The targets, from an array for each of `fed`. With no Place, it runs where they are."""
        if place and place.xp is not current_place().xp:
            with using(place):
                return self.run(fed, place)
        updates = about_to_step(*self._program.optimizers)  # so far, their counts of steps
        arguments = [*fed, *[variable.load() for variable in self._loaded]]
        xp = place.xp if place else module_for(arguments)
        if xp is not np or array_module(*arguments) is not np:
            arguments = self._brought(arguments, xp, to_stay=bool(place) or xp is not np)
        plan = self.plan(xp)
        for observer in observers():
            observer.run_started(self._program)
        try:
            results = quietly(plan.run, arguments)  # an overflow gives inf
        finally:
            for observer in observers():
                observer.run_ended()
        fed_ids, count = set(map(id, fed)), len(self._targets)
        for variable, new in zip(self._stored, results[count:]):
            is_shared = getattr(new, "base", None) is not None or id(new) in fed_ids
            updates[variable] = new.copy() if is_shared else new  # the user may refill a feed
        store_together(updates)
        return results[:count]

    def _brought(self, arguments: list[Array], xp: ArrayModule, to_stay: bool) -> list[Array]:
        """A variable that stays on the device is not copied again, even if no run updates it."""
        moved, start = [placed(array, xp) for array in arguments], len(self.fed)
        for variable, old, new in zip(self._loaded, arguments[start:], moved[start:]):
            if to_stay and new is not old:
                variable.store(new)
        return moved


def _target(program: Program, item: Any) -> Target:
    if isinstance(item, Target):
        return item
    if not isinstance(item, str):
        raise WrongTypeError(
            f"fetch_list takes tensors or their names, not a {type(item).__name__}."
        )
    return program.find(item)
