"""Decides which process may write a file, when `mpiexec` runs a script several times at once.

Each process has a number, its rank, which the launcher leaves in its environment. A path belongs to
the last rank that it names, as `rank_1/net.ckpt` does, or else to rank 0.
"""

import os
import re
from pathlib import Path

from teachflow.ops.mpi import launched_as

_diverted: dict[str, Path] = {}  # where this process wrote, by the path that it was given


def own_path(path: Path) -> Path:
    """Where this rank writes a file: `net.ckpt` is `net.rank1.ckpt` for rank 1."""
    return path if _is_mine(path) else _divert(path, _beside(path))


def own_folder(folder: Path) -> Path:
    """Where this rank writes a folder of files: `logs` is `logs/rank1` for rank 1."""
    return folder if _is_mine(folder) else _divert(folder, _within(folder))


def as_written(path: Path) -> Path:
    """Where this rank reads: what it has just saved as `path`, or else `path`, or else its own."""
    if _is_mine(path):
        return path
    if os.path.abspath(path) in _diverted:
        return _diverted[os.path.abspath(path)]
    if os.path.isdir(path) and os.listdir(path) == [_within(path).name]:
        return _within(path)
    return _beside(path) if os.path.exists(_beside(path)) and not os.path.exists(path) else path


def _is_mine(path: Path) -> bool:
    rank, size = launched_as()
    numbers = map(int, re.findall(r"(?<![a-zA-Z])rank[_-]?(\d+)", os.path.abspath(path)))
    named = [number for number in numbers if number < size]  # `low_rank_64` is nobody's name
    return rank == (named[-1] if named else 0)


def _beside(path: Path) -> Path:
    return path.parent / f"{path.stem}.rank{launched_as()[0]}{path.suffix}"


def _within(folder: Path) -> Path:
    return folder / f"rank{launched_as()[0]}"


def _divert(path: Path, own: Path) -> Path:
    _diverted[os.path.abspath(path)] = own.absolute()
    return own
