"""Film reviews, each a list of its words' ranks by frequency, and 1 if it is positive or else 0."""

import json
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached
from teachflow.files.archives import read_npz
from teachflow.files.reading import DATA, parsing, read_file

_SHA256 = "69664113be75683a8fe16e3ed0ab59fda8886cb3cd7ada244f7d9544e4676b9f"
_INDEX_MD5 = "bfafd718b763782e994055a2d397834f"
_MOST_WORDS = 10**8  # a small pickle could repeat one long review many times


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
    file, kind = cached("imdb.npz", _SHA256, path), "Keras's IMDB"
    arrays = read_npz(file, kind, "x_train", "y_train", "x_test", "y_test")
    rng, start = np.random.RandomState(seed), [] if start_char is None else [start_char]
    reviews, labels = [], []
    with parsing(file, kind):
        for x, y in (arrays[:2], arrays[2:]):
            if len(x) != len(y) or sum(map(len, x)) > _MOST_WORDS:
                raise ValueError(f"it needs a label for each review, and under {_MOST_WORDS} words")
            rows = [
                i for i in rng.permutation(len(x)) if not maxlen or len(start) + len(x[i]) < maxlen
            ]
            reviews.append([start + [rank + index_from for rank in x[i]] for i in rows])
            labels.append(np.asarray(y)[rows])
    if not all(reviews):
        raise UsageError(f"No review is shorter than maxlen={maxlen}.", "Raise maxlen.")
    end = num_words or max(max(ids, default=0) for split in reviews for ids in split)

    def known(ids: list[int]) -> list[int]:
        kept = (word if skip_top <= word < end else oov_char for word in ids)
        return [word for word in kept if word is not None]

    return tuple((np.array(list(map(known, x)), object), y) for x, y in zip(reviews, labels))


def get_word_index(path: Any = "imdb_word_index.json") -> Any:
    """The rank of each word, from 1."""
    with parsing(file := cached("imdb_word_index.json", _INDEX_MD5, path), "IMDB's words"):
        return json.loads(read_file(file, DATA))


__all__ = ["get_word_index", "load_data"]
publish(globals())
