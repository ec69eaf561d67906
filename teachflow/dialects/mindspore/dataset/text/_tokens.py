"""Transforms of a row of tokens: decode it, cut it, add to it, or take its neighbours."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from teachflow.core.arguments import brief, flag, one_of, string, whole_number
from teachflow.core.errors import WrongTypeError, shape_text
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.common.dtype import pytype_to_dtype
from teachflow.dialects.mindspore.dataset import _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._transform import Transform


def to_str(array: Any, encoding: str = "utf8") -> Any:
    """Bytes as text. Text stays as it is, since MindSpore 1 gave bytes where 2 gives text."""
    array = np.asarray(array)
    if not _rows.is_text(array):
        raise DatasetError(f"Expected text, but got {array.dtype}.", "Check which column it is.")
    try:
        return np.char.decode(array, encoding) if array.dtype.kind == "S" else array
    except UnicodeDecodeError:
        raise DatasetError(f"These bytes are not {encoding} text.") from None


def to_bytes(array: Any, encoding: str = "utf8") -> Any:
    return np.char.encode(to_str(array, encoding), encoding)


def with_axes(transform: Transform, array: Any, *allowed: int) -> Any:
    if array.ndim not in allowed:
        wanted = "a row of tokens" if any(allowed) else "one string"
        raise DatasetError(
            f"{type(transform).__name__} takes {wanted}, not the shape {shape_text(array.shape)}.",
            "Tokenize once, then change the tokens, and batch last.",
        )
    return array


class Ngram(Transform):
    """Each run of `n` tokens, joined. A pad is a token and how often it is added."""

    def __init__(
        self, n: Any, left_pad: Any = ("", 0), right_pad: Any = ("", 0), separator: str = " "
    ) -> None:
        self.n = [whole_number("n", size) for size in (n if isinstance(n, list) else [n])]
        self._left, self._right = _pad("left_pad", left_pad), _pad("right_pad", right_pad)
        self.separator = string("separator", separator)

    def _apply(self, array: Any) -> Any:
        tokens, grams = with_axes(self, to_str(array), 1).tolist(), []
        for n in self.n:
            row = self._left[: n - 1] + tokens + self._right[: n - 1]
            runs = (row[start : start + n] for start in range(len(row) - n + 1))
            grams += [self.separator.join(run) for run in runs] or [""]
        return np.array(grams, str)


def _pad(name: str, pad: Any) -> list[str]:
    if not isinstance(pad, tuple) or len(pad) != 2:
        raise WrongTypeError(f"{name} is {brief(pad)}.", "Give a pair, such as ('_', 2).")
    return [string(f"{name}'s token", pad[0])] * whole_number(f"{name}'s width", pad[1], 0)


class SlidingWindow(Transform):
    """Each run of `width` tokens, as a row."""

    def __init__(self, width: int, axis: int = 0) -> None:
        self.width, self.axis = whole_number("width", width), one_of("axis", axis, (0, -1))

    def _apply(self, array: Any) -> Any:
        if len(with_axes(self, array, 1)) < self.width:
            return array[:0]
        return sliding_window_view(array, self.width).copy()


class Truncate(Transform):
    def __init__(self, max_seq_len: int) -> None:
        self.max_seq_len = whole_number("max_seq_len", max_seq_len)

    def _apply(self, array: Any) -> Any:
        return _rows.to_array(with_axes(self, array, 1, 2)[..., : self.max_seq_len])


class AddToken(Transform):
    def __init__(self, token: str, begin: bool = True) -> None:
        self.token, self.begin = string("token", token), flag("begin", begin)

    def _apply(self, array: Any) -> Any:
        tokens = with_axes(self, to_str(array), 1, 2)
        added = np.full((*tokens.shape[:-1], 1), self.token)
        return np.concatenate([added, tokens] if self.begin else [tokens, added], axis=-1)


class ToNumber(Transform):
    """The numbers that the tokens spell."""

    def __init__(self, data_type: Any) -> None:
        self.data_type = numeric(data_type)

    def _apply(self, array: Any) -> Any:
        tokens = to_str(array)
        try:
            return tokens.astype(self.data_type)
        except (ValueError, OverflowError) as error:
            raise DatasetError(f"A token is no {self.data_type}: {error!s:.100}.") from None


def numeric(data_type: Any) -> np.dtype[Any]:
    found = pytype_to_dtype(data_type).dtype
    if found.kind not in "iuf":
        raise WrongTypeError(f"data_type is {data_type}.", "Use one such as mindspore.int32.")
    return found


__all__ = ["AddToken", "Ngram", "SlidingWindow", "ToNumber", "Truncate", "to_bytes", "to_str"]
publish(globals())
