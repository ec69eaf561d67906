"""How do several processes train one model? `mpiexec` starts them, and each joins the job here.

After `mpiexec -n 2 teachflow run train.py`, each has all the weights and a share of the data. They
average their gradients with `ops.all_reduce`, so they all take the same step.

>>> rank(), size()  # without mpiexec, a job of one
(0, 1)

Read `ops/collectives.py` next.
"""

import atexit
import io
import signal
import sys
import zlib
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.files.extras import import_extra
from teachflow.files.ranks import launched_as
from teachflow.ops import collectives
from teachflow.ops.collectives import rank, size
from teachflow_kernels.collectives import all_reduce, announce

__all__ = ["rank", "size"]


@cache
def join() -> Any:
    """MPI's communicator for the job. A process that is alone gets None, and needs no MPI."""
    _, launched = launched_as()
    if launched == 1:
        return None
    mpi = import_extra("mpi4py.MPI", "mpi", "Running on several processes")
    if mpi.COMM_WORLD.Get_size() != launched:
        raise UsageError(
            f"mpiexec started {launched} processes, but {mpi.get_vendor()[0]} cannot find them.",
            "That mpiexec belongs to another MPI. Use the one in this Python's environment.",
        )
    if isinstance(sys.stdout, io.TextIOWrapper):  # or a rank that is stopped loses what it printed
        sys.stdout.reconfigure(line_buffering=True, write_through=False)
    world = mpi.COMM_WORLD.Dup()  # so that the user's own messages cannot mix with ours
    atexit.register(_leave, mpi, world)
    return world


def least(number: int) -> int:
    """The smallest of the ranks' numbers. It is bookkeeping and no op, so the views omit it."""
    mine = np.array(int(number))
    return int(all_reduce(collectives.gathered_for("a training loop's count", mine), mine, "min"))


def alike(arrays: Iterable[Any]) -> bool:
    """Do all ranks hold these same NumPy arrays? Only a checksum crosses."""
    checksum = zlib.crc32(b"".join(array.tobytes() for array in arrays))
    return least(checksum) == -least(-checksum)


def stop_job(status: int) -> None:
    """Have every rank stopped when this one exits, which may still write its files first."""
    if join():
        atexit.unregister(_leave)
        import_module("mpi4py.run").set_abort_status(status)


def _leave(mpi: Any, world: Any) -> None:
    """Stay until all have ended, to tell any rank that waits for this one that it will not come."""
    if hasattr(sys, "last_value"):  # the exception that ended the program
        stop_job(1)
    elif not mpi.Is_finalized():
        while set(announce(world, collectives.ENDED)) != {collectives.ENDED}:
            pass


@atexit.register
def _fail_before_joining() -> None:
    """The others would wait to be joined. mpiexec stops them only if a signal ends this rank."""
    if hasattr(sys, "last_value") and not join.cache_info().currsize and launched_as()[1] > 1:
        sys.stdout.flush()
        signal.raise_signal(signal.SIGTERM)


collectives.find_world = join
