"""Training one model on several processes, which `mpiexec` starts. Each has a rank.

After `mpiexec -n 2 teachflow run train.py`, each has all the weights and a part of the data. They
average their gradients with `ops.all_reduce`, so they all take the same step.

>>> rank(), size()  # without mpiexec, a job of one
(0, 1)

Read `ops/collectives.py` next.
"""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator
from teachflow.core.history import tracking
from teachflow.core.program import outside_blocks
from teachflow.core.variable import Variable
from teachflow.ops.collectives import broadcast, gathered_for, rank, size
from teachflow_kernels.collectives import all_reduce

__all__ = ["rank", "size"]

_SAME_START = (
    "Call teachflow.seed(0) on every rank before making the parameters, or copy those of rank 0: "
    "w.assign(ops.broadcast(w))."
)


def least(number: int) -> int:
    """The smallest of the ranks' numbers. It is bookkeeping and no op, so the views omit it."""
    mine = np.array(int(number))
    return int(all_reduce(gathered_for("a training loop's count", mine), mine, "min"))


def total(numbers: Any) -> Any:
    """The sum of the ranks' NumPy arrays. It too is bookkeeping."""
    return all_reduce(gathered_for("a training loop's scores", numbers), numbers, "sum")


def in_step(batches: Iterable[Any]) -> Iterator[Any]:
    """The batches, until those of any rank run out, so that none waits for another."""
    end, mine = object(), iter(batches)
    while least((batch := next(mine, end)) is not end):
        yield batch


def alike(arrays: Iterable[Any]) -> bool:
    """Do all ranks hold these same NumPy arrays? Only a checksum crosses."""
    checksum = zlib.crc32(b"".join(array.tobytes() for array in arrays))
    return least(checksum) == -least(-checksum)


def require_same_start(parameters: Iterable[Variable], fix: str = _SAME_START) -> None:
    """Ranks that start apart get the same updates, and so would stay apart without any error."""
    if size() > 1 and not alike(parameter.numpy() for parameter in parameters):
        raise UsageError("The ranks' weights differ, so each would train another model.", fix)


def start_from_rank_0(parameters: Iterable[Variable]) -> None:
    with outside_blocks(), tracking(False):  # a graph would repeat it at every step
        for parameter in parameters:
            with operator("Broadcast"):
                parameter.bind(broadcast(parameter))
