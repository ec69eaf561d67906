"""Sharing arrays among processes. Each calls the same MPI function, and waits for the others.

`world` is an mpi4py communicator, or None for a process that is alone. Arrays cross by way of the
host, so MPI needs to know nothing of GPUs.
"""

import time
from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, array_module, host_copy, move


def all_reduce(world: Any, x: Array, op: str) -> Array:
    if world is None:
        return x
    from mpi4py import MPI

    combine = {"sum": MPI.SUM, "mean": MPI.SUM, "max": MPI.MAX, "min": MPI.MIN}[op]
    total = host_copy(x)
    if x.dtype == np.float16:  # which MPI cannot add
        total = total.astype("float32")
    world.Allreduce(MPI.IN_PLACE, total, combine)
    if op == "mean":
        total /= world.Get_size()
    return move(total.astype(x.dtype, copy=False), array_module(x))


def broadcast(world: Any, x: Array, root: int) -> Array:
    if world is None:
        return x
    copy = host_copy(x)
    world.Bcast(copy.reshape(-1).view("uint8"), root)
    return move(copy, array_module(x))


def announce(world: Any, text: str) -> list[str]:
    """Tell every rank a line of text, and hear theirs."""
    mine = np.array([text], "S200")
    heard = np.empty(world.Get_size(), mine.dtype)
    request = world.Iallgather(mine.view("uint8"), heard.view("uint8"))
    start = time.monotonic()
    while not request.Test():  # MPI's own wait would spin, and keep a core from a rank that is late
        time.sleep(min((time.monotonic() - start) / 100, 0.01))
    return [line.decode() for line in heard]
