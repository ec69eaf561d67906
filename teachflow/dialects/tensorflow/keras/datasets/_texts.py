"""What Keras's data sets of texts share: each text is a list of its words' ranks by frequency."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.files.archives import read_npz
from teachflow.files.reading import DATA, parsing, read_file

_MOST_WORDS = 10**8  # a small pickle could repeat one long text many times


def read_texts(
    file: Path,
    names: list[str],
    num_words: int | None,
    skip_top: int,
    maxlen: int | None,
    seed: int,
    start_char: int | None,
    oov_char: int | None,
    index_from: int,
) -> Any:
    """`names` are those of the texts and of the labels, for one split after another."""
    arrays = read_npz(file, kind := "one of Keras's data sets of texts", *names)
    rng, start = np.random.RandomState(seed), [] if start_char is None else [start_char]
    texts, labels = [], []
    with parsing(file, kind):
        for x, y in zip(arrays[::2], arrays[1::2]):
            if len(x) != len(y) or sum(map(len, x)) > _MOST_WORDS:
                raise ValueError(f"it needs a label for each text, and under {_MOST_WORDS} words")
            rows = [
                i for i in rng.permutation(len(x)) if not maxlen or len(start) + len(x[i]) < maxlen
            ]
            texts.append([start + [rank + index_from for rank in x[i]] for i in rows])
            labels.append(np.asarray(y)[rows])
    if not all(texts):
        raise UsageError(f"No text is shorter than maxlen={maxlen}.", "Raise maxlen.")
    end = num_words or max(max(ids, default=0) for split in texts for ids in split)

    def known(ids: list[int]) -> list[int]:
        kept = (word if skip_top <= word < end else oov_char for word in ids)
        return [word for word in kept if word is not None]

    return tuple((np.array(list(map(known, x)), object), y) for x, y in zip(texts, labels))


def read_ranks(file: Path) -> Any:
    with parsing(file, "a list of words"):
        return json.loads(read_file(file, DATA))
