"""Ops on sentences of unequal length, which keep each sentence to itself.

    >>> sequence_pool([1.0, 2.0, 3.0, 4.0, 5.0], [2, 3], "sum").numpy()
    array([ 3., 12.], dtype=float32)

`offsets.py` says what `lengths` may be. Read `recurrent.py` next.
"""

from typing import Any

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.autodiff import each
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.matrices import matmul
from teachflow.ops.offsets import checked_offsets
from teachflow.ops.rearranging import reshape
from teachflow.ops.shapes import Shaped, like_last, require, same
from teachflow_kernels import sequences as kernels
from teachflow_widgets.translation import translatable


def sequence_pool(x: Any, lengths: Any, kind: str, empty: float = 0.0) -> Tensor:
    """One row for each sequence: its "sum", "average", "max", "first" or "last".

    "sqrt" is the sum over the root of the length. A sequence with no rows gets `empty`.

    out[s] = kind(the rows of sequence s)
    gradient of x = g[s], sent to the rows that made out[s], each by its share
    """
    one_of("sequence_pool's kind", kind, kernels.POOLS)
    out = _pool(x, checked_offsets(lengths, x), kind=kind, empty=float(empty))
    # While a Program is built, offsets do not tell how many sequences there are. Lengths may.
    count = [len(lengths)] if isinstance(lengths, list | tuple) else list(lengths.shape)
    if out.shape[0] is None and count and count[0]:
        return reshape(out, count + [None] * (out.ndim - 1))
    return out


def sequence_softmax(x: Any, lengths: Any) -> Tensor:
    """A softmax down the rows of each sequence, so that its tokens' scores add up to 1.

    out = exp(x) / Σ exp(x), with Σ over the sequence
    gradient of x = out · (g − Σ g · out)
    """
    return _softmax(x, checked_offsets(lengths, x))


def sequence_conv(x: Any, lengths: Any, filters: Any, size: int, start: int) -> Tensor:
    """Lay `size` neighbouring rows side by side, and multiply by filters, (size · width, count).

    The window begins `start` rows along, so -1 centres a window of 3. Past a sequence's ends it
    sees zeros, never the next sequence.

    out[t] = window[t] @ filters, where window[t] = concat(x[t + start], x[t + start + 1], ...)
    gradient of filters = windowᵀ @ g
    gradient of x = g @ filtersᵀ, with each piece added to the row that it came from
    """
    return matmul(sequence_context(x, lengths, size, start), filters)


def sequence_context(x: Any, lengths: Any, size: int, start: int) -> Tensor:
    """The windows of `sequence_conv`: (tokens, size · width)."""
    window = {"size": whole_number("The window's size", size), "start": start}
    return _context(x, checked_offsets(lengths, x), **window)


def _pool_shape(x: Shaped, offsets: Shaped, **attrs: Any) -> Spec:
    require("f", x)
    return Spec((None, *x.shape[1:]), x.dtype)


def _softmax_shape(x: Shaped, offsets: Shaped) -> Spec:
    require("f", x)
    return same(x)


def token_width(x: Shaped) -> int | None:
    """The width of (tokens, width), which is what a layer over sequences reads."""
    require("f", x)
    if len(x.shape) != 2:
        raise ShapeError(
            f"it needs a row of numbers for each token, but got {shape_text(x.shape)}.",
            "Shape it [tokens, width]. In Fluid, ids of shape [None, 1] go with layers.embedding, "
            "and [None] with fluid.embedding.",
        )
    return x.shape[1]


def _context_shape(x: Shaped, offsets: Shaped, start: int, size: int) -> Spec:
    width = token_width(x)
    if start != int(start):
        raise UsageError(f"the window cannot start {start} rows along.", "Give a whole number.")
    return Spec((x.shape[0], width and width * size), x.dtype)


_pool = Op(
    "sequence_pool",
    kernels.pool,
    _pool_shape,
    each(lambda g, out, x, offsets, kind, empty: _pool_grad(g, out, x, offsets, kind=kind)),
    translatable("{kind}(each sequence of {0})"),
)
_pool_grad: Op = Op(
    "sequence_pool_grad",
    kernels.pool_gradient,
    lambda g, out, x, offsets, kind: same(x),
    formula=translatable("{0}, sent to the rows that made each {kind}"),
)
_softmax = Op(
    "sequence_softmax",
    kernels.softmax,
    _softmax_shape,
    each(lambda g, out, x, offsets: _softmax_grad(g, out, offsets)),
    translatable("softmax(each sequence of {0})"),
)
_softmax_grad: Op = Op(
    "sequence_softmax_grad",
    kernels.softmax_gradient,
    lambda g, out, offsets: same(out),
    formula=translatable("{1} · ({0} − Σ {0} · {1} over the sequence)"),
)
_context = Op(
    "sequence_context",
    kernels.context,
    _context_shape,
    each(lambda g, out, x, offsets, **window: _context_grad(g, offsets, x, **window)),
    translatable("each {size} neighbouring rows of {0}"),
)
_context_grad: Op = Op(
    "sequence_context_grad",
    kernels.context_gradient,
    like_last,
    formula=translatable("Σ {0} over the windows that hold the row"),
    shapes_from=2,
)
