"""Joining a job, and asking for this process's rank and the number of ranks."""

from teachflow.core.errors import UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.ops.mpi import join
from teachflow.training import parallel


def init(backend_name: str | None = None) -> None:
    """Join the job that `mpiexec` started. Whichever backend is named, MPI does the work."""
    if backend_name not in (None, "mccl", "nccl", "hccl"):
        raise UsageError(f"There is no backend {backend_name!r:.40}.", "Write init().")
    join()


def get_rank() -> int:
    return parallel.rank()


def get_group_size() -> int:
    return parallel.size()


__all__ = ["get_group_size", "get_rank", "init"]
publish(globals())
