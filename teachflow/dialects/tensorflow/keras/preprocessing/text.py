"""`keras.preprocessing.text`: Keras 2's way from texts to ids. The id 0 is left for padding."""

import hashlib
from collections import Counter
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_real

_MARKS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'


def text_to_word_sequence(
    input_text: str, filters: str = _MARKS, lower: bool = True, split: str = " "
) -> list[str]:
    text = input_text.lower() if lower else input_text
    return list(filter(None, text.translate(dict.fromkeys(map(ord, filters), split)).split(split)))


def one_hot(input_text: str, n: int, **splitting: Any) -> list[int]:
    """For each word, an id below `n` from its hash. Two words may share one."""
    words = text_to_word_sequence(input_text, **splitting)
    return [int(hashlib.sha256(word.encode()).hexdigest(), 16) % (n - 1) + 1 for word in words]


class Tokenizer(Configurable):
    num_words: int | None = None
    filters: str = _MARKS
    lower: bool = True
    split: str = " "
    char_level: bool = False
    oov_token: str | None = None

    def _set_up(self) -> None:
        self.word_counts: Counter[str] = Counter()
        self.word_docs: Counter[str] = Counter()
        self.word_index: dict[str, int] = {}
        self.index_word: dict[int, str] = {}
        self.document_count = 0

    def _words(self, text: Any) -> list[str]:
        if self.char_level or isinstance(text, list):
            return [part.lower() if self.lower else part for part in text]
        return text_to_word_sequence(text, self.filters, self.lower, self.split)

    def fit_on_texts(self, texts: Any) -> None:
        for words in map(self._words, texts):
            self.document_count += 1
            self.word_counts.update(words)
            self.word_docs.update(set(words))
        unknown = [] if self.oov_token is None else [self.oov_token]
        words = unknown + [word for word, _ in self.word_counts.most_common()]
        self.word_index = {word: number for number, word in enumerate(words, 1)}
        self.index_word = {number: word for word, number in self.word_index.items()}

    def _kept(self, ids: Any) -> list[int]:
        unknown, end = self.word_index.get(self.oov_token or ""), self.num_words or np.inf
        ids = (n if n in self.index_word and n < end else unknown for n in ids)
        return [number for number in ids if number is not None]

    def texts_to_sequences(self, texts: Any) -> list[list[int]]:
        return [self._kept(map(self.word_index.get, self._words(text))) for text in texts]

    def sequences_to_texts(self, sequences: Any) -> list[str]:
        return [
            " ".join(self.index_word[n] for n in self._kept(map(int, ids))) for ids in sequences
        ]

    def texts_to_matrix(self, texts: Any, mode: str = "binary") -> Any:
        return self.sequences_to_matrix(self.texts_to_sequences(texts), mode)

    def sequences_to_matrix(self, sequences: Any, mode: str = "binary") -> Any:
        one_of("mode", mode, ["binary", "count", "freq", "tfidf"])
        table = np.zeros((len(sequences), self.num_words or len(self.word_index) + 1))
        for row, ids in zip(table, sequences):
            for number, count in Counter(n for n in ids if n < len(row)).items():
                texts = self.word_docs[self.index_word.get(number, "")]
                rarity = np.log(1 + self.document_count / (1 + texts))
                values = {"binary": 1, "count": count, "freq": count / len(ids)}
                row[number] = values.get(mode, (1 + np.log(count)) * rarity)
        return table


publish_real(globals())
