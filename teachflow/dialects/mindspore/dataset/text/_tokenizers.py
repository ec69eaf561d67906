"""MindSpore's tokenizers, which give the spans of `teachflow/text/tokenizers.py` as columns."""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.arguments import brief, flag, one_of, string, whole_number
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import _checks
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._transform import Transform
from teachflow.dialects.mindspore.dataset.text._tokens import to_str, with_axes
from teachflow.dialects.mindspore.dataset.text._vocab import Vocab, ids_of
from teachflow.text import tokenizers
from teachflow.text.tokenizers import Span


class NormalizeForm(Enum):
    NONE, NFC, NFKC, NFD, NFKD = range(5)


class _Tokenizer(Transform):
    _spans: Callable[[str], Iterable[Span]]

    def __init__(self, with_offsets: bool = False) -> None:
        self.with_offsets = flag("with_offsets", with_offsets)

    def _apply(self, array: Any) -> Any:
        return self._columns(self._spans(_line(self, array)))

    def _columns(self, spans: Iterable[Span]) -> Any:
        tokens, starts, stops = zip(*(list(spans) or [("", 0, 0)]))
        if self.with_offsets:
            return np.array(tokens), np.array(starts, np.uint32), np.array(stops, np.uint32)
        return np.array(tokens)


class WhitespaceTokenizer(_Tokenizer):
    _spans = staticmethod(tokenizers.at_spaces)


class UnicodeCharTokenizer(_Tokenizer):
    _spans = staticmethod(tokenizers.characters)


class BasicTokenizer(_Tokenizer):
    """Words, single marks and single Chinese characters. `lower_case` also takes accents off."""

    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        form = one_of("normalization_form", normalization_form, list(NormalizeForm))
        self._spans = partial(
            tokenizers.words_and_marks,
            lower_case=flag("lower_case", lower_case),
            keep_spaces=flag("keep_whitespace", keep_whitespace),
            form=None if form is NormalizeForm.NONE else form.name,
            keep_reserved=flag("preserve_unused_token", preserve_unused_token),
        )


class WordpieceTokenizer(_Tokenizer):
    """Cut each word into the longest pieces that the Vocab has, from the left."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self._cut = partial(
            tokenizers.word_pieces,
            known=ids_of(vocab),
            mark=string("suffix_indicator", suffix_indicator),
            most_bytes=whole_number("max_bytes_per_token", max_bytes_per_token, least=0),
            unknown=string("unknown_token", unknown_token),
        )

    def _apply(self, array: Any) -> Any:
        return self._columns(self._cut((word, 0, 0) for word in to_str(array).ravel().tolist()))


class BertTokenizer(WordpieceTokenizer):
    """BasicTokenizer, and then WordpieceTokenizer."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(vocab, suffix_indicator, max_bytes_per_token, unknown_token, with_offsets)
        self._words = BasicTokenizer(
            lower_case, keep_whitespace, normalization_form, preserve_unused_token
        )

    def _apply(self, array: Any) -> Any:
        return self._columns(self._cut(self._words._spans(_line(self, array))))


class PythonTokenizer(Transform):
    """Any function from a string to a list of strings."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = _checks.function("PythonTokenizer", tokenizer)

    def _apply(self, array: Any) -> Any:
        tokens = self.tokenizer(_line(self, array))
        if not isinstance(tokens, Iterable):
            raise DatasetError(f"It gave {brief(tokens)}.", "Return a list of strings.")
        return np.array(tokens if isinstance(tokens, str) else list(tokens), str)


def _line(tokenizer: Transform, array: Any) -> str:
    return str(to_str(with_axes(tokenizer, array, 0)))


__all__ = [
    "BasicTokenizer", "BertTokenizer", "NormalizeForm", "PythonTokenizer", "UnicodeCharTokenizer",
    "WhitespaceTokenizer", "WordpieceTokenizer",
]  # fmt: skip
publish(globals())
