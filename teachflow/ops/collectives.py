"""The ops that every rank of a job must call together.

MPI trusts that they do, and waits for ever if one does not. So each rank first announces what it
is about to do, and a disagreement becomes an error. `mpi.py` joins the job.
"""

from typing import Any

from teachflow.core.arguments import one_of
from teachflow.core.autodiff import each
from teachflow.core.errors import UsageError, WrongTypeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.arithmetic import where
from teachflow.ops.mpi import join
from teachflow.ops.shapes import Shaped, require, same
from teachflow_kernels import collectives as kernels
from teachflow_kernels.arrays import Array
from teachflow_widgets.translation import translatable


def all_reduce(x: Any, op: str = "sum") -> Tensor:
    """On every rank, the "sum", "mean", "max" or "min" of all ranks' `x`, element by element.

    out = op(x of rank 0, x of rank 1, ...)
    gradient of x = op(g of each rank). For "max" and "min": their sum where x = out, else 0
    """
    return _all_reduce(x, op=op)


def broadcast(x: Any, root: int = 0) -> Tensor:
    """On every rank, the `x` of rank `root`. The others' lend only their shape and dtype.

    out = x of rank `root`
    gradient of x = Σ g over the ranks on `root`, and 0 on the others
    """
    return _broadcast(x, root=root)


def rank() -> int:
    """The number of this process in the job, from 0."""
    return int(world.Get_rank()) if (world := join()) else 0


def size() -> int:
    """How many processes the job has. Without `mpiexec`, that is 1."""
    return int(world.Get_size()) if (world := join()) else 1


def gathered_for(action: str, x: Array) -> Any:
    """The world, once every rank has come to do the same."""
    if world := join():
        mine = f"{action} of {x.dtype}{shape_text(x.shape)}"
        for other, theirs in enumerate(kernels.announce(world, mine)):
            if theirs != mine:
                raise UsageError(
                    f"rank {rank()} has come to {mine}, but rank {other} to {theirs}.",
                    "Every rank must make the same calls. Look for an `if` on the rank, "
                    "or for shards of unequal length.",
                )
    return world


def _all_reduce_shape(x: Shaped, op: str) -> Spec:
    one_of("op", op, ["sum", "mean", "max", "min"])
    require("f" if op == "mean" else "iuf", x)
    return same(x)


def _broadcast_shape(x: Shaped, root: int) -> Spec:
    if type(root) is not int or not 0 <= root < size():
        raise UsageError(f"root is a rank from 0 to {size() - 1}, not {root!r:.40}.")
    if x.dtype.kind not in "biuf":
        raise WrongTypeError("it sends only numbers and bools.")
    return same(x)


def _all_reduce_gradient(g: Tensor, out: Tensor, x: Tensor, op: str) -> Tensor:
    """One rank's `x` reaches the result on every rank, so it hears back from all of them."""
    return all_reduce(g, op) if op in ("sum", "mean") else where(x == out, all_reduce(g), 0)


_all_reduce = Op(
    "all_reduce",
    lambda x, op: kernels.all_reduce(gathered_for(f"the {op}", x), x, op),
    _all_reduce_shape,
    each(_all_reduce_gradient),
    translatable("{op} over the ranks of {0}"),
)
_broadcast = Op(
    "broadcast",
    lambda x, root: kernels.broadcast(gathered_for(f"rank {root}'s broadcast", x), x, root),
    _broadcast_shape,
    each(lambda g, out, x, root: where(Tensor(rank() == root), all_reduce(g), 0)),
    translatable("{0} of rank {root}"),
)
