"""Fluid's ways to ask for speed. Every Program is compiled anyway, so they change nothing."""

from typing import Any, Self

from teachflow.core.errors import UsageError
from teachflow.core.place import CPUPlace, CUDAPlace, Place
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._program import Program

__all__ = ["BuildStrategy", "CompiledProgram", "ExecutionStrategy"]


class BuildStrategy:
    """Its attributes are hints."""


class ExecutionStrategy:
    """Its attributes are hints."""


class CompiledProgram:
    def __init__(self, program_or_graph: Program, build_strategy: Any = None) -> None:
        self._program = program_or_graph

    def with_data_parallel(
        self, loss_name: str | None = None, build_strategy: Any = None, exec_strategy: Any = None,
        share_vars_from: Any = None, places: Any = None,
    ) -> Self:  # fmt: skip
        check_one_place(places)
        return self


def check_one_place(places: Any) -> None:
    if isinstance(places, list | tuple) and len(places) > 1:
        raise UsageError("teachflow runs a Program on one Place.", "Pass a single Place.")


def cpu_places(device_count: int | None = None) -> list[Place]:
    return [CPUPlace()] * (device_count or 1)


def cuda_places(device_ids: Any = None) -> list[Place]:
    """A Program runs on one Place, so by default there is only the first GPU."""
    ids = [0] if device_ids is None else device_ids
    return [CUDAPlace(device) for device in (ids if isinstance(ids, list | tuple) else [ids])]


def memory_optimize(
    input_program: Program,
    skip_opt_set: Any = None,
    print_log: bool = False,
    level: int = 0,
    skip_grads: bool = True,
) -> None:
    """Nothing is left to do: the Executor frees each value after its last use."""


publish(globals())
