"""Fluid's Executor: the core's, which also finds things by name and carries lengths."""

from functools import partial
from typing import Any

from teachflow.core import executor as core
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.place import CPUPlace, CUDAPlace, Place
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle._results import Result
from teachflow.dialects.paddle.fluid import lod_tensor
from teachflow.dialects.paddle.fluid._feeding import fed_arrays, storing
from teachflow.dialects.paddle.fluid._program import Operator, Program, default_main_program
from teachflow.dialects.paddle.fluid._scope import Scope, global_scope, scope_guard, start_anew
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.compiler import CompiledProgram
from teachflow.dialects.surface import refuse_unless_default
from teachflow_kernels.arrays import Array, host_copy

__all__ = ["Executor", "ParallelExecutor", "global_scope", "scope_guard"]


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
            raise WrongTypeError(
                f"run needs a Program first, but got a {type(program).__name__}.",
                "Write fluid.default_main_program(), with brackets, or name the argument: feed=...",
            )
        items = _flat(fetch_list)
        wanted, targets, lengths = [], [], []
        for item in items:
            if not isinstance(item, Operator):
                wanted.append(variable := _find(program, item))
                targets.append(variable._cell)
                lengths += [variable._lod.offsets] if variable._lod else []
        arrays, lasting = fed_arrays(program, feed)
        chosen = program._prune(items) if use_prune and items else program
        if not (chosen._core.reads or chosen._core.inputs):  # a startup program
            start_anew(cell.name for cell, _ in chosen._core.writes if cell.persistent)
        execute = storing(lasting)(core.execute) if lasting else core.execute
        results = execute(chosen._core, arrays, targets + lengths, self.place)
        offsets = iter(results[len(wanted) :])
        return [
            _fetched(variable, array, next(offsets) if variable._lod else (), return_numpy)
            for variable, array in zip(wanted, results)
        ]

    def close(self) -> None:
        """There is nothing to release: real Paddle says goodbye to its parameter servers here."""


class ParallelExecutor:
    """An Executor for one Program, here on one device."""

    device_count = 1

    def __init__(
        self, use_cuda: bool, loss_name: str | None = None, main_program: Any = None,
        share_vars_from: Any = None, exec_strategy: Any = None, build_strategy: Any = None,
        *, scope: Scope | None = None,
    ) -> None:  # fmt: skip
        executor = Executor(CUDAPlace(0) if use_cuda else CPUPlace())
        self._run = partial(executor.run, main_program or default_main_program(), scope=scope)

    def run(self, fetch_list: Any, feed: Any = None, *, return_numpy: bool = True) -> list[Any]:
        return self._run(feed, fetch_list, return_numpy=return_numpy)


def _flat(fetch_list: Any) -> list[Any]:
    if not isinstance(fetch_list, (list, tuple)):
        return [] if fetch_list is None else [fetch_list]
    items = []
    for entry in fetch_list:
        items += _flat(entry)
    return items


def _find(program: Program, item: Any) -> Any:
    if not isinstance(item, (Variable, str)):
        raise WrongTypeError(
            f"fetch_list takes Variables or their names, not a {type(item).__name__}.",
            "Has a fetched result overwritten the Variable? Give the result another Python name.",
        )
    if isinstance(item, str):
        return program.global_block().var(item)
    if (found := program._vars.get(item.name)) is None:
        raise UsageError(
            f"{item.name!r} is not in this Program: it is from another, or from before a reset.",
            "Run the code that builds it again, or run the Program that it belongs to.",
        )
    return found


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
