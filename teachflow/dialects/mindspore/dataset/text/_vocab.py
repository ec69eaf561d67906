"""Vocab, which has a number for each token, and Lookup, which applies it to a column."""

from collections import Counter
from typing import Any, Self

import numpy as np

from teachflow.core.arguments import brief, flag, string, strings, whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.common.dtype import int32
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._dataset import Dataset
from teachflow.dialects.mindspore.dataset._lines import lines_of
from teachflow.dialects.mindspore.dataset._transform import Transform
from teachflow.dialects.mindspore.dataset.text._tokens import numeric, to_str
from teachflow.files.reading import to_path
from teachflow.text.vocabulary import commonest_first


class Vocab:
    """Made by `from_list`, `from_dict`, `from_file` or `from_dataset`."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._tokens: dict[int, str] = {}

    @classmethod
    def from_dict(cls, word_dict: dict[str, int]) -> Self:
        if not isinstance(word_dict, dict):
            raise WrongTypeError(
                f"word_dict is {brief(word_dict)}.", "Give a dict from token to id."
            )
        vocab = cls()
        for token, number in word_dict.items():
            vocab._ids[string("A token", token)] = whole_number("An id", number, least=0)
            vocab._tokens.setdefault(int(number), str(token))
        return vocab

    @classmethod
    def from_list(
        cls, word_list: list[str], special_tokens: Any = None, special_first: bool = True
    ) -> Self:
        words = strings("word_list", word_list)
        special = strings("special_tokens", () if special_tokens is None else special_tokens)
        first = flag("special_first", special_first)
        tokens = special + words if first else words + special
        if repeated := [token for token, times in Counter(tokens).items() if times > 1]:
            raise UsageError(f"A Vocab has each token once, but {brief(repeated)} came again.")
        return cls.from_dict({token: number for number, token in enumerate(tokens)})

    @classmethod
    def from_file(
        cls,
        file_path: Any,
        delimiter: str = "",
        vocab_size: int | None = None,
        special_tokens: Any = None,
        special_first: bool = True,
    ) -> Self:
        """A token for each line: all of it, or what comes before the delimiter."""
        most = None if vocab_size in (None, -1) else whole_number("vocab_size", vocab_size)
        words = lines_of(to_path(file_path))[:most]
        if string("delimiter", delimiter):
            words = [line.partition(delimiter)[0] for line in words]
        return cls.from_list(words, special_tokens, special_first)

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        columns: Any = None,
        freq_range: Any = None,
        top_k: int | None = None,
        special_tokens: Any = None,
        special_first: bool = True,
    ) -> Self:
        """The commonest tokens come first, and equally common ones in the order of their text."""
        if not isinstance(dataset, Dataset):
            raise WrongTypeError(
                f"dataset is {brief(dataset)}.", "For a list, use Vocab.from_list."
            )
        least, most = _frequencies(freq_range)
        top = None if top_k is None else whole_number("top_k", top_k)
        special = strings("special_tokens", () if special_tokens is None else special_tokens)
        counts: Counter[str] = Counter()
        for row in dataset.create_tuple_iterator(columns, num_epochs=1, output_numpy=True):
            for tokens in row:
                counts.update(to_str(tokens).ravel().tolist())
        kept = [
            w for w in commonest_first(counts) if least <= counts[w] <= most and w not in special
        ]
        return cls.from_list(kept[:top], special, special_first)

    def vocab(self) -> dict[str, int]:
        return dict(self._ids)

    def tokens_to_ids(self, tokens: Any) -> Any:
        """-1 for an unknown token. One token, even in a list, gives a bare id."""
        ids = [self._ids.get(string("A token", token), -1) for token in _listed(tokens)]
        return ids[0] if len(ids) == 1 else ids

    def ids_to_tokens(self, ids: Any) -> Any:
        """An empty token for an unknown id. One id, even in a list, gives a bare token."""
        tokens = [self._tokens.get(whole_number("An id", n, least=0), "") for n in _listed(ids)]
        return tokens[0] if len(tokens) == 1 else tokens

    def __repr__(self) -> str:
        return f"<Vocab of {len(self._ids)} tokens>"


class Lookup(Transform):
    def __init__(self, vocab: Vocab, unknown_token: Any = None, data_type: Any = int32) -> None:
        self._ids, self._dtype = ids_of(vocab), numeric(data_type)
        if unknown_token is not None and string("unknown_token", unknown_token) not in self._ids:
            raise DatasetError(
                f"The unknown_token {brief(unknown_token)} is not in the Vocab.",
                "Add it to the Vocab's special_tokens.",
            )
        self._unknown = self._ids.get(unknown_token)

    def _apply(self, array: Any) -> Any:
        tokens = to_str(array).ravel().tolist()
        ids = [self._ids.get(token, self._unknown) for token in tokens]
        if None in ids:
            raise DatasetError(
                f"{brief(tokens[ids.index(None)])} is not in the Vocab.",
                "Give Lookup an unknown_token, such as '<unk>', that is in the Vocab.",
            )
        try:
            return np.array(ids, self._dtype).reshape(array.shape)
        except OverflowError:
            raise DatasetError(f"An id is too large for {self._dtype}.", "Use int32.") from None


def ids_of(vocab: Any) -> dict[str, int]:
    if not isinstance(vocab, Vocab):
        raise WrongTypeError(f"vocab is {brief(vocab)}.", "Make one with text.Vocab.from_list.")
    return vocab._ids


def _listed(given: Any) -> list[Any]:
    plain = given.tolist() if isinstance(given, np.ndarray) else given
    return list(plain) if isinstance(plain, list | tuple) else [plain]


def _frequencies(freq_range: Any) -> tuple[float, float]:
    least, most = 0, np.inf
    if freq_range is not None:
        if not isinstance(freq_range, tuple) or len(freq_range) != 2:
            raise WrongTypeError(f"freq_range is {brief(freq_range)}.", "Give a pair: (2, None).")
        least = whole_number("The least frequency", freq_range[0] or 0, least=0)
        if freq_range[1] is not None:
            most = whole_number("The greatest frequency", freq_range[1], least=least)
    return least, most


__all__ = ["Lookup", "Vocab"]
publish(globals())
