"""What does Fluid's Executor add to the core's? It finds things by name, and carries lengths."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from teachflow.core import executor as core
from teachflow.core.errors import DTypeError, UsageError
from teachflow.core.feeding import as_feed, check_feed
from teachflow.core.place import Place
from teachflow.core.tensor import to_array
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle._results import Result
from teachflow.dialects.paddle.fluid import lod_tensor
from teachflow.dialects.paddle.fluid._program import Operator, Program, default_main_program
from teachflow.dialects.paddle.fluid._scope import Cell, Scope, global_scope, scope_guard
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.compiler import CompiledProgram
from teachflow.dialects.surface import refuse_unless_default
from teachflow_kernels.arrays import Array, Offsets, host_copy

__all__ = ["Executor", "global_scope", "scope_guard"]


class Executor:
    """Runs Programs on one Place."""

    def __init__(self, place: Place | None = None) -> None:
        self.place = core.Executor(place).place

    def run(
        self,
        program: Program | CompiledProgram | None = None,
        feed: Any = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        return_merged: bool = True,
        use_prune: bool = False,
    ) -> list[Any]:
        """Run every operator once, whatever is fetched, and return a list of the fetches."""
        if scope is not None:
            with scope_guard(scope):
                return self.run(
                    program, feed, fetch_list, return_numpy=return_numpy, use_prune=use_prune
                )
        if return_merged is not True:
            refuse_unless_default("run", return_merged=(return_merged, True))
        program = default_main_program() if program is None else program
        program = program._program if isinstance(program, CompiledProgram) else program
        if not isinstance(program, Program):
            raise DTypeError(
                f"run needs a Program first, but got a {type(program).__name__}.",
                "Write fluid.default_main_program(), with brackets, or name the argument: feed=...",
            )
        items = _flat(fetch_list)
        wanted = [_find(program, item) for item in items if not isinstance(item, Operator)]
        targets: list[core.Target] = [variable._cell for variable in wanted]
        targets += [variable._lod.offsets for variable in wanted if variable._lod]
        arrays, lasting = _arrays(program, feed)
        chosen = program._prune(items) if use_prune and items else program
        with _storing(lasting) if lasting else nullcontext():
            results = core.execute(chosen._core, arrays, targets, self.place)
        offsets = iter(results[len(wanted) :])
        return [
            _fetched(variable, array, next(offsets) if variable._lod else (), return_numpy)
            for variable, array in zip(wanted, results)
        ]

    def close(self) -> None:
        """There is nothing to release: real Paddle says goodbye to its parameter servers here."""


@contextmanager
def _storing(fed: dict[Cell, Array]) -> Iterator[None]:
    """Feeding a persistable variable, such as a learning rate, sets it, unless the run fails."""
    before = {cell: global_scope().var(cell.name).get_tensor()._array for cell in fed}
    for cell, array in fed.items():
        cell.store(array.copy())
    try:
        yield
    except BaseException:
        for cell, array in before.items():
            cell.store(array)
        raise


def _flat(fetch_list: Any) -> list[Any]:
    if isinstance(fetch_list, (list, tuple)):
        return [item for entry in fetch_list for item in _flat(entry)]
    return [] if fetch_list is None else [fetch_list]


def _find(program: Program, item: Any) -> Variable:
    if not isinstance(item, (Variable, str)):
        raise DTypeError(
            f"fetch_list takes Variables or their names, not a {type(item).__name__}.",
            "Has a fetched result overwritten the Variable? Give the result another Python name.",
        )
    name = item if isinstance(item, str) else item.name
    if name not in program._vars and not isinstance(item, str):
        raise UsageError(
            f"{name!r} is not in this Program: it is from another, or from before a reset.",
            "Run the code that builds it again, or run the Program that it belongs to.",
        )
    return program._vars[name] if name in program._vars else program.global_block().var(name)


def _arrays(program: Program, feed: Any) -> tuple[dict[str, Array], dict[Cell, Array]]:
    """The checked feed, and its persistable part. A name that the program lacks is passed over."""
    if isinstance(feed, list) and len(feed) == 1:  # a DataLoader gives a feed for each Place
        feed = feed[0]
    arrays: dict[str, Array] = {}
    lasting: dict[Cell, Array] = {}
    for name, value in as_feed(feed).items():
        variable = program._vars.get(name)
        arrays[name] = array = None if variable is None else _array(name, value)
        if variable is None:
            continue
        if variable.persistable:
            lasting[variable._cell] = array
        elif not variable.is_data:
            raise UsageError(
                f"{name!r} is no input, so it cannot be fed.", "Feed what fluid.data made."
            )
        if variable._checks_feed:
            check_feed(program._core.inputs[name], array)
        if variable._lod:
            arrays[variable._lod.offsets.name] = _offsets(variable, value)
    return arrays, lasting


def _array(name: str, value: Any) -> Array:
    if type(value) is np.ndarray:
        return value
    if isinstance(value, lod_tensor.LoDTensor) and value._array is not None:
        return value._array
    if isinstance(value, list | tuple):
        raise DTypeError(
            f"The input {name!r} was fed a {type(value).__name__}.",
            "Make it an array, with np.array(..., dtype=...), or use a DataFeeder.",
        )
    return np.atleast_1d(to_array(value))


def _offsets(variable: Variable, value: Any) -> Offsets:
    if not isinstance(value, lod_tensor.LoDTensor) or not value.lod():
        return Offsets()  # only an operator on sequences will object
    lod_tensor.check_lengths(value)
    return Offsets(map(tuple, value.lod()))


def _fetched(variable: Variable, array: Array, offsets: Any, as_numpy: bool) -> Any:
    if variable._cell.dtype.kind == "O":
        return [_plain(item, as_numpy) for item in array]
    if not offsets:
        return _plain(array, as_numpy)
    if as_numpy:
        raise UsageError(
            f"{variable.name!r} holds sequences, and a NumPy array would lose their lengths.",
            "Pass return_numpy=False, and call np.array on the LoDTensor that you get.",
        )
    return lod_tensor.holding(host_copy(array), offsets)


def _plain(array: Array, as_numpy: bool) -> Any:
    return host_copy(array).view(Result) if as_numpy else lod_tensor.holding(host_copy(array))


publish(globals())
