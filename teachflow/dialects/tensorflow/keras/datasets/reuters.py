"""News items, as `imdb` has its reviews, and their topics, from 0 to 45."""

from typing import Any

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached
from teachflow.dialects.tensorflow.keras.datasets._texts import read_ranks, read_texts

_SHA256 = "d6586e694ee56d7a4e65172e12b3e987c03096cb01eab99753921ef915959916"
_INDEX_MD5 = "4d44cc38712099c9e383dc6e5f11a921"


def load_data(
    path: Any = "reuters.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    test_split: float = 0.2,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
) -> Any:
    settings = num_words, skip_top, maxlen, seed, start_char, oov_char, index_from
    [(x, y)] = read_texts(cached("reuters.npz", _SHA256, path), ["x", "y"], *settings)
    cut = int(len(x) * (1 - test_split))
    return (x[:cut], y[:cut]), (x[cut:], y[cut:])


def get_word_index(path: Any = "reuters_word_index.json") -> Any:
    return read_ranks(cached("reuters_word_index.json", _INDEX_MD5, path))


__all__ = ["get_word_index", "load_data"]
publish(globals())
