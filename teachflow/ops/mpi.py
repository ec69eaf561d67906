"""Joins the other processes that `mpiexec` started, and leaves them without a hang.

MPI calls them the world. It is joined on first need, so a process that is alone never loads MPI.
"""

import atexit
import io
import os
import signal
import sys
from functools import cache
from importlib import import_module
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.extras import import_extra
from teachflow_kernels.collectives import announce

ENDED = "the end of its program"
_LAUNCHERS = [("PMI_RANK", "PMI_SIZE"), ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")]


def launched_as() -> tuple[int, int]:
    """This process's rank, and how many there are, without importing MPI. Alone, it is (0, 1)."""
    for rank, size in _LAUNCHERS:
        if rank in os.environ and size in os.environ:
            return int(os.environ[rank]), int(os.environ[size])
    return 0, 1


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
        while set(announce(world, ENDED)) != {ENDED}:
            pass


@atexit.register
def _fail_before_joining() -> None:
    """The others would wait to be joined. mpiexec stops them only if a signal ends this rank."""
    if hasattr(sys, "last_value") and not join.cache_info().currsize and launched_as()[1] > 1:
        sys.stdout.flush()
        signal.raise_signal(signal.SIGTERM)
