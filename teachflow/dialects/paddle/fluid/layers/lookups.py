"""Layers that turn ids into vectors. Each has two forms.

`layers.embedding` and `layers.one_hot` replace the ids' last axis, which must have size 1.
`fluid.embedding` and `fluid.one_hot` take any shape and add an axis.
"""

from collections.abc import Callable, Sequence
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import Builder
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.surface import refuse_unless_default

__all__ = ["embedding", "one_hot"]


def _embedding(type: str) -> Callable[..., Variable]:
    def embedding(
        input: Variable,
        size: Sequence[int],
        is_sparse: bool = False,
        is_distributed: bool = False,
        padding_idx: int | None = None,
        param_attr: Any = None,
        dtype: Any = "float32",
    ) -> Variable:
        """Each id's row of a learned table of `size`. The id `padding_idx` gives zeros."""
        refuse_unless_default("embedding", is_distributed=(is_distributed, False))
        padding = padding_row(size, padding_idx)
        layer = Builder("embedding")
        table = layer.parameter(param_attr, size, dtype)
        return layer.op(type, Ids=input, W=table, padding_idx=padding)

    return embedding


def padding_row(size: Sequence[int], padding_idx: int | None) -> int:
    """Check an embedding's settings, and give `padding_idx` as its operator takes it."""
    if not isinstance(size, list | tuple) or len(size) != 2:
        raise UsageError(
            f"An embedding's size is {size!r:.40}.", "Give [number of words, width of a vector]."
        )
    if padding_idx is None:
        return -1
    if not -size[0] <= padding_idx < size[0]:
        raise UsageError(f"padding_idx is {padding_idx}, but the table has {size[0]} rows.")
    return padding_idx % size[0]


def _one_hot(type: str) -> Callable[..., Variable]:
    def one_hot(input: Variable, depth: int, allow_out_of_range: bool = False) -> Variable:
        """For each id, `depth` zeros with a 1 at the id. One out of range may give all zeros."""
        out = Builder(type).op(X=input, depth=depth, allow_out_of_range=allow_out_of_range)
        out.stop_gradient = True
        return out

    return one_hot


embedding, embedding_of_any_shape = _embedding("lookup_table"), _embedding("lookup_table_v2")
one_hot, one_hot_of_any_shape = _one_hot("one_hot"), _one_hot("one_hot_v2")
