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
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.feeding import as_feed, fed_array, required
from teachflow.core.place import CPUPlace, Place, current_place, placed, using
from teachflow.core.plan import Plan
from teachflow.core.program import Program
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable, store_together
from teachflow.core.watch import observers
from teachflow_kernels.arrays import Array, ArrayModule, host_copy

Target = Tensor | Variable


class _Compiled(NamedTuple):
    plan: Plan  # takes the fed, then the loaded; gives the fetched, then the stored
    fed: list[Tensor]
    loaded: list[Variable]
    stored: list[Variable]
    fetched: list[Tensor]  # held, so that no new tensor can take the id of one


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
    if place.xp is not current_place().xp:
        with using(place):
            return execute(program, feed, targets, place)
    counts = about_to_step(*program.optimizers)
    key = (place.xp, *map(id, targets))
    if key not in program.plans:
        for check in program.preconditions:
            check()
        program.preconditions.clear()
        program.plans[key] = _compile(program, targets, place.xp)
    plan, fed, loaded, stored, _ = program.plans[key]
    arguments = [placed(required(program, feed, tensor), place.xp) for tensor in fed]
    arguments += [_resident(variable, place.xp) for variable in loaded]
    for observer in observers():
        observer.run_started(program)
    try:
        with np.errstate(all="ignore"):  # an overflow gives inf, as in any framework
            results: list[Array] = plan.run(arguments)
    finally:
        for observer in observers():
            observer.run_ended()
    fed_ids = set(map(id, feed.values()))
    updates = [  # the user may refill what they fed
        array.copy() if getattr(array, "base", None) is not None or id(array) in fed_ids else array
        for array in results[len(targets) :]
    ]
    store_together([*stored, *counts], [*updates, *counts.values()])
    return results[: len(targets)]


def _resident(variable: Variable, xp: ArrayModule) -> Array:
    """The variable's value on this device, where it then stays even if no run updates it."""
    array = variable.load()
    moved = placed(array, xp)
    if moved is not array:
        variable.store(moved)
    return moved


def _compile(program: Program, targets: Sequence[Target], xp: ArrayModule) -> _Compiled:
    fetched = [program.read(t) if isinstance(t, Variable) else t for t in targets]
    for tensor in fetched:
        program.use(tensor)
    stored = [variable for variable in dict(program.writes) if variable.persistent]
    outputs = fetched + [program.latest[variable] for variable in stored]
    used = {*outputs, *(tensor for node in program.nodes for tensor in node.inputs)}
    fed = [tensor for tensor in program.inputs.values() if tensor in used]
    loaded = [variable for variable, tensor in program.reads.items() if tensor in used]
    inputs = fed + [program.reads[variable] for variable in loaded]
    return _Compiled(Plan(program.nodes, inputs, outputs, xp), fed, loaded, stored, fetched)


def _target(program: Program, item: Any) -> Target:
    if isinstance(item, Target):
        return item
    if not isinstance(item, str):
        raise WrongTypeError(
            f"fetch_list takes tensors or their names, not a {type(item).__name__}."
        )
    return program.find(item)
