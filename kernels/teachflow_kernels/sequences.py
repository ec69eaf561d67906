"""What is computed within each sequence of a batch: a summary, a softmax, a row's neighbours.

`x` is (tokens, ...), with all the sequences end to end. Read `ragged.py` first.
"""

import numpy as np

from teachflow_kernels import ragged
from teachflow_kernels.arrays import Array, Offsets, array_module
from teachflow_kernels.precision import in_float32
from teachflow_kernels.rearranging import scatter_add

_POWER_OF_LENGTH = {"sum": 0, "sqrt": 0.5, "average": 1}  # what the sum is divided by
POOLS = (*_POWER_OF_LENGTH, "max", "first", "last")


@in_float32
def pool(x: Array, offsets: Offsets, kind: str, empty: float = 0.0) -> Array:
    """One row for each sequence. A sequence with no rows gets `empty`."""
    xp = array_module(x)
    _, lengths = ragged.starts_and_lengths(offsets)
    out = xp.full((len(lengths), *x.shape[1:]), empty, x.dtype)
    if not len(x):
        return out
    filled = np.flatnonzero(lengths)
    if kind == "max":
        order, steps = ragged.schedule(offsets, xp)
        best = x[steps[0]]
        for rows in steps[1:]:
            best[: len(rows)] = xp.maximum(best[: len(rows)], x[rows])
        out[order[: len(best)]] = best
    elif kind in _POWER_OF_LENGTH:
        # CuPy's `add.reduceat` would let one sequence's NaN or huge total reach all later ones.
        sums = scatter_add(x, xp.asarray(ragged.owners(offsets)), out.shape, lengths.max())
        out[filled] = _divided(sums[filled], lengths[filled], kind)
    else:
        out[filled] = x[_ends(offsets, kind)[filled]]
    return out


@in_float32
def pool_gradient(g: Array, out: Array, x: Array, offsets: Offsets, kind: str) -> Array:
    xp = array_module(g)
    _, lengths = ragged.starts_and_lengths(offsets)
    if kind in _POWER_OF_LENGTH:
        return _divided(g, np.maximum(lengths, 1), kind)[ragged.owners(offsets)]
    g_x = xp.zeros_like(x)
    if kind == "max":
        order, steps = ragged.schedule(offsets, xp)
        unclaimed, best = g[order], out[order]
        for rows in steps:  # in a tie, the earliest row takes it all
            running = slice(len(rows))
            wins = x[rows] == best[running]
            g_x[rows] = unclaimed[running] * wins
            unclaimed[running] *= ~wins
    else:
        filled = np.flatnonzero(lengths)
        g_x[_ends(offsets, kind)[filled]] = g[filled]
    return g_x


def _divided(sums: Array, lengths: Array, kind: str) -> Array:
    divisors = array_module(sums).asarray(lengths ** _POWER_OF_LENGTH[kind], sums.dtype)
    return sums / divisors.reshape((len(sums),) + (1,) * (sums.ndim - 1))


def _ends(offsets: Offsets, kind: str) -> Array:
    starts, lengths = ragged.starts_and_lengths(offsets)
    return starts if kind == "first" else starts + lengths - 1


@in_float32
def softmax(x: Array, offsets: Offsets) -> Array:
    owner = ragged.owners(offsets)
    powers = array_module(x).exp(x - pool(x, offsets, "max")[owner])  # so that none overflows
    return powers / pool(powers, offsets, "sum")[owner]


@in_float32
def softmax_gradient(g: Array, out: Array, offsets: Offsets) -> Array:
    return out * (g - pool(g * out, offsets, "sum")[ragged.owners(offsets)])


def context(x: Array, offsets: Offsets, start: int, size: int) -> Array:
    """(tokens, size · width): `size` rows side by side, from `start` rows along."""
    rows = ragged.neighbours(offsets, np.arange(start, start + size))
    return _with_zero_row(x)[rows].reshape(len(x), size * x.shape[1])


@in_float32
def context_gradient(g: Array, offsets: Offsets, x: Array, start: int, size: int) -> Array:
    """A row collects from the rows that saw it, which lie as far away in the other direction."""
    rows = ragged.neighbours(offsets, -np.arange(start, start + size))
    return _with_zero_row(g.reshape(len(x), size, x.shape[1]))[rows, np.arange(size)].sum(axis=1)


def _with_zero_row(x: Array) -> Array:
    """A missing neighbour is row -1, which now holds zeros."""
    xp = array_module(x)
    return xp.concatenate([x, xp.zeros((1, *x.shape[1:]), x.dtype)])
