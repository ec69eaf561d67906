"""Numbers words: an id is a word's place in a list that has the commonest first.

>>> vocabulary = Vocabulary.build([["to", "be", "or", "not", "to", "be"]])
>>> vocabulary.encode("to be sure")
[3, 2, 0]

Id 0 is `<unk>`, which stands for every word that is not in the list. Id 1 is `<e>`, the end of a
sentence. Read `generating.py` next.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral

from teachflow.core.arguments import whole_number
from teachflow.core.errors import OutOfRangeError, UsageError, WrongTypeError
from teachflow.files.reading import AnyPath, FileError, quoted, to_path
from teachflow.files.writing import write_file
from teachflow.text.corpus import read_lines, split_words

Sentence = str | Sequence[str]  # a line of text, or its words

_MARKS = {"<unk>": -1, "<e>": -1}  # the tutorial's file gives them this count


class Vocabulary(Mapping[str, int]):
    """A dictionary from word to id, that cannot change. `words[id]` goes the other way."""

    UNKNOWN, END = 0, 1

    def __init__(self, counts: Mapping[str, int]) -> None:
        """`counts` says how often each word was seen. Their ids follow its order, from 2."""
        counted = {**_MARKS, **counts, **_MARKS}
        self.words, self.counts = tuple(counted), tuple(counted.values())
        self._ids = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def build(
        cls, sentences: Iterable[Sentence], min_count: int = 1, max_words: int | None = None
    ) -> "Vocabulary":
        """The `max_words` commonest words among those seen at least `min_count` times."""
        if isinstance(sentences, str) or not isinstance(sentences, Iterable):
            raise WrongTypeError(
                f"A vocabulary is built from sentences, not from a {type(sentences).__name__}.",
                "Pass a list of them, such as read_corpus(path).",
            )
        whole_number("min_count", min_count, least=0)
        if max_words is not None:
            whole_number("max_words", max_words)
        counts = Counter(word for sentence in sentences for word in words_of(sentence))
        kept = [w for w in commonest_first(counts) if counts[w] >= min_count and w not in _MARKS]
        if not kept:
            raise UsageError(
                f"No word occurs {max(min_count, 1)} or more times.",
                "Lower min_count, or use more text.",
            )
        return cls({word: counts[word] for word in kept[:max_words]})

    def encode(self, sentence: Sentence) -> list[int]:
        """The id of each word, or that of `<unk>`. No `<e>` is added."""
        return [self._ids.get(word, self.UNKNOWN) for word in words_of(sentence)]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The word of each id."""
        ids = list(ids)
        for number in ids:
            if not isinstance(number, Integral) or not 0 <= number < len(self):
                raise OutOfRangeError(
                    f"No word has the id {number!r}.",
                    f"This vocabulary's ids are the whole numbers from 0 to {len(self) - 1}.",
                )
        return [self.words[number] for number in ids]

    def save(self, path: AnyPath) -> None:
        """Write the tutorial's dictionary, in UTF-8: a word, a tab and a count on each line."""
        lines = [f"{word}\t{count}\n" for word, count in zip(self.words, self.counts)]
        write_file(to_path(path), "".join(lines).encode())

    @classmethod
    def load(cls, path: AnyPath) -> "Vocabulary":
        """The dictionary that `save` wrote."""
        counts: dict[str, int] = {}
        fix = "Check that it is the dictionary, or build it again from the training text."
        for line in read_lines(path):
            word, _, count = line.partition(" ")
            if not count.removeprefix("-").isdecimal() or word in counts:
                problem = "repeats a word" if word in counts else "is not a word and its count"
                raise FileError(f"The line {line[:40]!r} of {quoted(path)} {problem}.", fix)
            counts[word] = int(count)
        if list(counts)[:2] != list(_MARKS):
            raise FileError(f"{quoted(path)} does not start with <unk> and <e>.", fix)
        return cls(counts)

    def __getitem__(self, word: str) -> int:
        return self._ids[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        more = " ..." if len(self) > 10 else ""
        return f"<Vocabulary of {len(self):,} words: {' '.join(self.words[:10])}{more}>"


def words_of(sentence: Sentence) -> list[str]:
    if isinstance(sentence, str):
        return split_words(sentence)
    words = list(sentence) if isinstance(sentence, Iterable) else [sentence]
    if not all(isinstance(word, str) for word in words):
        raise WrongTypeError(
            f"Expected words, but got {repr(sentence)[:60]}.",
            "Give a line of text or a list of words. vocabulary.decode turns ids into words.",
        )
    return words


def commonest_first(counts: Mapping[str, int]) -> list[str]:
    """Equally common words are in the order of their text."""
    return sorted(counts, key=lambda word: (-counts[word], word))
