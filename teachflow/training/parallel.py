"""How do several processes train one model? `mpiexec` starts them, and each learns its rank.

After `mpiexec -n 2 teachflow run train.py`, each has all the weights and a share of the data. They
average their gradients with `ops.all_reduce`, so they all take the same step.

>>> rank(), size()  # without mpiexec, a job of one
(0, 1)

Read `ops/collectives.py` next.
"""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from teachflow.ops.collectives import gathered_for, rank, size
from teachflow_kernels.collectives import all_reduce

__all__ = ["rank", "size"]


def least(number: int) -> int:
    """The smallest of the ranks' numbers. It is bookkeeping and no op, so the views omit it."""
    mine = np.array(int(number))
    return int(all_reduce(gathered_for("a training loop's count", mine), mine, "min"))


def alike(arrays: Iterable[Any]) -> bool:
    """Do all ranks hold these same NumPy arrays? Only a checksum crosses."""
    checksum = zlib.crc32(b"".join(array.tobytes() for array in arrays))
    return least(checksum) == -least(-checksum)
