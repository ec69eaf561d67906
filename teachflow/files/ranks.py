"""Who may write a file, when `mpiexec` runs a script several times at once? Only one of them.

Each process has a number, its rank, which the launcher leaves in its environment. A path belongs to
the last rank that it names, as `rank_1/net.ckpt` does, or else to rank 0.
"""

import os
import re
from pathlib import Path

_LAUNCHERS = [("PMI_RANK", "PMI_SIZE"), ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")]


def launched_as() -> tuple[int, int]:
    """This process's rank, and how many there are, without importing MPI. Alone, it is (0, 1)."""
    for rank, size in _LAUNCHERS:
        if rank in os.environ and size in os.environ:
            return int(os.environ[rank]), int(os.environ[size])
    return 0, 1


def own_path(path: Path) -> Path:
    """Where this rank writes a file or folder: `net.ckpt` is `net.rank1.ckpt` for rank 1."""
    rank, size = launched_as()
    whole = Path(os.path.abspath(path))
    named = re.findall(r"(?<![a-zA-Z])rank[_-]?(\d+)", str(whole))
    if size == 1 or rank == int(named[-1] if named else 0):
        return path
    if path.is_dir():
        return path / f"rank{rank}"
    return path.with_name(f"{path.stem}.rank{rank}{path.suffix}")
