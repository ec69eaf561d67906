"""Numbers the words of a corpus, as `imdb` and `imikolov` do."""

from collections import Counter
from typing import Any


class WordIds(dict[Any, int]):
    """Words are bytes, as in Paddle. A str finds them too, as it did under Python 2."""

    def __missing__(self, word: Any) -> int:
        if word not in self:
            raise KeyError(word)
        return self[_encoded(word)]

    def __contains__(self, word: object) -> bool:
        return super().__contains__(word) or super().__contains__(_encoded(word))

    def get(self, word: Any, default: Any = None, /) -> Any:
        found = super().get(word)
        return super().get(_encoded(word), default) if found is None else found


def word_ids(counts: Counter[Any], cutoff: int) -> WordIds:
    """The words that occur over `cutoff` times, the commonest first, and then '<unk>'."""
    words = [word for word, count in counts.items() if count > cutoff]
    words.sort(key=lambda word: (-counts[word], _encoded(word)))
    return WordIds({word: number for number, word in enumerate([*words, "<unk>"])})


def _encoded(word: Any) -> Any:
    return word.encode() if isinstance(word, str) else word
