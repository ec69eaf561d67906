"""Film reviews, each a list of its words' ranks by frequency, and 1 if it is positive or else 0."""

from typing import Any

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached
from teachflow.dialects.tensorflow.keras.datasets._texts import read_ranks, read_texts

_SHA256 = "69664113be75683a8fe16e3ed0ab59fda8886cb3cd7ada244f7d9544e4676b9f"
_INDEX_MD5 = "bfafd718b763782e994055a2d397834f"


def load_data(
    path: Any = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
) -> Any:
    """An id is a rank plus `index_from`. Outside `skip_top <= id < num_words` it is `oov_char`.

    Reviews of `maxlen` ids or more are left out, not cut.
    """
    settings = num_words, skip_top, maxlen, seed, start_char, oov_char, index_from
    names = ["x_train", "y_train", "x_test", "y_test"]
    return read_texts(cached("imdb.npz", _SHA256, path), names, *settings)


def get_word_index(path: Any = "imdb_word_index.json") -> Any:
    """The rank of each word, from 1."""
    return read_ranks(cached("imdb_word_index.json", _INDEX_MD5, path))


__all__ = ["get_word_index", "load_data"]
publish(globals())
