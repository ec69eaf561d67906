"""Loops and branches inside a Program. They translate to the core's `looping` and `cond`."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, Self

from teachflow import ops
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.program import current_block
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._builder import (
    Builder,
    Description,
    checked_variables,
    one_operator,
)
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.arithmetic import logical_and, logical_not, logical_or
from teachflow.dialects.paddle.fluid.layers.inputs import assign, fill_constant
from teachflow.dialects.paddle.fluid.operators.table import Lod
from teachflow.graphs import branches
from teachflow.graphs.body import Body
from teachflow.graphs.loops import as_loop_values, holding, looping
from teachflow.graphs.nests import leaves, map_structure, refill
from teachflow_kernels.arrays import Offsets

__all__ = ["Switch", "While", "case", "cond", "switch_case", "while_loop"]

Branch = Callable[[], Any]


class While:
    """`with While(cond).block():` repeats its layers, which must write `cond` anew."""

    def __init__(self, cond: Variable, is_test: bool = False, name: str | None = None) -> None:
        if _program.in_dygraph_mode():
            raise UsageError("In dygraph mode there is no While.", "Write a Python while loop.")
        self._condition = checked_variables("While", cond)[0]

    @contextmanager
    def block(self) -> Iterator[None]:
        with _program.building(), looping(self._condition._cell):
            yield


def while_loop(
    cond: Callable[..., Variable],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """While `cond(*loop_vars)` holds, write `body(*loop_vars)` into the loop variables."""
    if not callable(cond) or not callable(body) or not isinstance(loop_vars, list | tuple):
        raise WrongTypeError(
            "while_loop takes two functions, and a list of the loop's Variables.",
            "Write it as while_loop(lambda i: i < n, lambda i: [i + 1], [i]).",
        )
    values = list(loop_vars)
    _check_takes_all("cond", cond, values)
    _check_takes_all("body", body, values)
    variables = checked_variables("while_loop", leaves(values))
    going = checked_variables("A loop's condition", cond(*values))[0]
    if _program.in_dygraph_mode():
        while going:
            values = as_loop_values(body(*values), len(values))
            going = cond(*values)
        return values
    with _program.building():
        # A turn may give a variable other sequences, so the loop carries their offsets too.
        offsets = {v: holding(v._lod.offsets, f"{v.name}@LOD") for v in variables if v._lod}

        def read_offsets() -> None:
            for variable, carried in offsets.items():
                variable._lod = Lod(carried.read(), variable.lod_level)

        with While(going).block():
            read_offsets()
            results = as_loop_values(body(*values), len(values))
            following = as_loop_values(leaves(results), len(variables))
            assign_at_once([*following, cond(*results)], [*variables, going])
            for variable, lod in zip(variables, [source._lod for source in following]):
                if variable in offsets:
                    offsets[variable].bind(_offsets_of(lod))
                elif lod and lod.offsets.role == "input":
                    variable._lod = lod
        read_offsets()
    return values


def _offsets_of(lod: Lod | None) -> Tensor:
    return lod.offsets if lod else Tensor.holding(Offsets())


def _check_takes_all(role: str, function: Callable[..., Any], values: list[Any]) -> None:
    try:
        inspect.signature(function).bind(*values)
    except TypeError:
        raise WrongTypeError(
            f"The loop has {len(values)} values, but its {role} takes "
            f"{inspect.signature(function)}.",
            "Both functions take all the loop's values, even one that they have no use for.",
        ) from None


def assign_at_once(sources: list[Variable], targets: list[Variable]) -> None:
    """A source that is about to be overwritten is copied first, so that a body can swap two."""
    pairs = zip(checked_variables("A loop's body", sources), targets)
    moves = [(source, target) for source, target in pairs if source is not target]
    overwritten = {id(target) for _, target in moves}
    for source, target in [(assign(s) if id(s) in overwritten else s, t) for s, t in moves]:
        with one_operator("assign") as opened:
            target._bind(ops.identity(source._read()))
        opened.details = Description("assign", {"X": [source]}, {"Out": [target]}, {})


class Switch:
    """`with switch.case(condition):` runs its layers if no earlier case's condition holds."""

    def __init__(self, name: str | None = None) -> None:
        self._taken = fill_constant([1], "bool", False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    @contextmanager
    def case(self, condition: Variable) -> Iterator[None]:
        if _program.in_dygraph_mode():
            raise UsageError("In dygraph mode there is no Switch.", "Write a Python if.")
        chosen = logical_and(condition, logical_not(self._taken))
        self._taken = logical_or(self._taken, condition)
        with _program.building():
            parent: Any = current_block()
            with (yes := Body(parent, "if true")).building():
                yield
            branches.join_branches(chosen._read(), yes, Body(parent, "if false"), [])

    def default(self) -> AbstractContextManager[None]:
        return self.case(logical_not(self._taken))


def cond(
    pred: Variable,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    name: str | None = None,
) -> Any:
    """What `true_fn()` returns on a run where `pred` holds, and otherwise `false_fn()`."""
    checked_variables("cond", pred)
    if not all(branch is None or callable(branch) for branch in (true_fn, false_fn)):
        raise WrongTypeError(
            "Each branch is a function with no arguments.", "Put `lambda:` in front."
        )
    if _program.in_dygraph_mode():
        chosen = true_fn if pred else false_fn
        return chosen() if chosen else None
    layer = Builder("cond", name)
    has_sequences = any(v._lod for v in _program.default_main_program().list_vars())
    returned: list[Any] = []

    def tensors_of(branch: Branch | None) -> Any:
        returned.append(branch() if branch else None)
        tensors = map_structure(_read, returned[-1])
        if not has_sequences:
            return tensors
        return tensors, [_offsets_of(variable._lod) for variable in leaves(returned[-1])]

    with _program.building():
        results = branches.append_cond(
            pred._read(), partial(tensors_of, true_fn), partial(tensors_of, false_fn), alike=False
        )
        tensors, offsets = results if has_sequences else (results, [])
        outputs = [layer.temporary(tensor.spec)._bind(tensor) for tensor in leaves(tensors)]
    for output, chosen, *either in zip(outputs, offsets, *map(leaves, returned)):
        if level := max(variable.lod_level for variable in either):
            output._lod = Lod(chosen, level)
    return refill(tensors, outputs)


def _read(result: Any) -> Tensor:
    return checked_variables("A branch's result", result)[0]._read()


def case(
    pred_fn_pairs: Sequence[tuple[Variable, Branch]],
    default: Branch | None = None,
    name: str | None = None,
) -> Any:
    """The first branch whose condition holds; or else `default`, or else the last branch."""
    pairs = list(pred_fn_pairs)
    if not pairs or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise WrongTypeError("case takes a list of (condition, function) tuples.")
    otherwise = default or pairs.pop()[1]
    for pred, branch in reversed(pairs):
        otherwise = partial(cond, pred, branch, otherwise)
    return otherwise()


def switch_case(
    branch_index: Variable, branch_fns: Any, default: Branch | None = None, name: str | None = None
) -> Any:
    """The branch with this number; or else `default`, or else the one with the largest number."""
    checked_variables("switch_case", branch_index)
    pairs = list(branch_fns.items() if isinstance(branch_fns, dict) else branch_fns)
    numbered: dict[int, Any] = dict(enumerate(pairs) if all(map(callable, pairs)) else pairs)
    if len(numbered) != len(pairs):
        raise UsageError("Two branches of switch_case have the same number.")
    return case([(branch_index == n, numbered[n]) for n in sorted(numbered)], default)
