"""Fluid's operators that lay sequences out anew: padded, repeated, or for a loop over them."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid.operators.sequences import sequences_of
from teachflow.dialects.paddle.fluid.operators.table import Lod, translates
from teachflow.ops import stepping
from teachflow.ops.offsets import checked_offsets, sequence_lengths


def _single_level(where: str, x: Tensor, lod: Lod | None) -> Tensor:
    offsets, level = sequences_of(where, x, lod)
    if level > 1:
        raise UsageError(f"In teachflow, {where} takes lod_level=1.", "Pool the inner sequences.")
    return offsets


def _lengths(where: str, x: Tensor, lod: Lod | None) -> Tensor:
    return sequence_lengths(checked_offsets(_single_level(where, x, lod), x), x)


@translates("sequence_mask")
def _mask(
    X: Tensor, MaxLenTensor: Tensor | None = None, maxlen: int = -1, out_dtype: int = VarType.INT64
) -> dict[str, Any]:
    longest = ops.max(X if MaxLenTensor is None else MaxLenTensor).astype("int64")
    mask = stepping.length_mask(X, longest if maxlen < 0 else maxlen)
    return {"Y": ops.cast(mask, numpy_dtype(out_dtype))}


@translates("sequence_pad", reads_lod=True)
def _pad(X: Tensor, PadValue: Tensor, lod: Lod | None, padded_length: int = -1) -> dict[str, Any]:
    lengths = _lengths("sequence_pad", X, lod)
    steps = ops.max(lengths) if padded_length < 0 else padded_length
    out = stepping.to_padded(X, lengths, steps, PadValue)
    if padded_length >= 0:
        checked_offsets(lengths, stepping.from_padded(out, lengths))  # no sequence may be cut
    return {"Out": out, "Length": lengths}


@translates("sequence_unpad")
def _unpad(X: Tensor, Length: Tensor) -> dict[str, Any]:
    rows = stepping.from_padded(X[..., None] if X.ndim == 2 else X, lengths := Length.reshape(-1))
    return {"Out": rows, "lod": Lod(checked_offsets(lengths, rows), 1)}


@translates("sequence_expand", row_wise=True, reads_lod=True)
@translates("sequence_expand_as", row_wise=True, reads_lod=True)
def _expand(Y: Tensor, X: Tensor, lod: Lod | None) -> Tensor:
    return stepping.repeat_rows(X, _single_level("sequence_expand", Y, lod))


@translates("sequence_reverse", row_wise=True, reads_lod=True)
def _reverse(X: Tensor, lod: Lod | None) -> dict[str, Any]:
    offsets = sequences_of("sequence_reverse", X, lod).offsets
    return {"Y": stepping.by_sequence(stepping.by_position(X, offsets), offsets, X.spec, True)}


@translates("lod_rank_table", reads_lod=True)
def _rank_table(X: Tensor, lod: Lod | None, level: int = 0) -> Tensor:
    """Paddle's table lists the sequences by length. Here it is only their lengths."""
    return _lengths("DynamicRNN", X, lod)


@translates("max_sequence_len")
def _longest(RankTable: Tensor) -> Tensor:
    return ops.max(RankTable)


def _chosen(x: Tensor, lod: Lod | None, numbers: Tensor) -> dict[str, Any]:
    if lod is None:
        return {"Out": ops.take(x, numbers)}
    rows, offsets = stepping.take_sequences(x, _single_level("DynamicRNN", x, lod), numbers)
    return {"Out": rows, "lod": Lod(offsets, 1)}


@translates("reorder_lod_tensor_by_rank", reads_lod=True)
def _longest_first(X: Tensor, RankTable: Tensor, lod: Lod | None) -> dict[str, Any]:
    return _chosen(X, lod, ops.argsort(RankTable, descending=True))


@translates("shrink_rnn_memory", reads_lod=True)
def _still_running(X: Tensor, I: Tensor, RankTable: Tensor, lod: Lod | None) -> dict[str, Any]:  # noqa: E741
    count = ops.sum(ops.cast(RankTable > I, "int64"))
    return _chosen(X, lod, ops.arange(count)) if lod else {"Out": X[:count]}


@translates("gather_tree")
def _gather_tree(Ids: Tensor, Parents: Tensor) -> Tensor:
    return stepping.follow_parents(Ids, Parents)
