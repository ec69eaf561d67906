"""Reads a text file as sentences: one for each line, in lower case, split at white space.

Whichever editor saved the file, the words must come out the same. Read `vocabulary.py` next.
"""

import unicodedata

from teachflow.core.arguments import one_of
from teachflow.core.errors import WrongTypeError
from teachflow.files.reading import AnyPath, FileError, in_memory, quoted, to_path
from teachflow.text.decoding import read_text

# A byte-order mark, a zero-width space, a soft hyphen, and the end-of-file mark of DOS.
_INVISIBLE = str.maketrans({"\ufeff": "", "\u200b": " ", "\u00ad": "", "\x1a": ""})
_LONGEST_CHINESE_WORD = 4  # nearly always


def read_corpus(path: AnyPath, encoding: str = "utf-8", split: str = "words") -> list[list[str]]:
    """A list of words for each line that has any. See `split_words` for `split`."""
    with in_memory(to_path(path)):
        sentences = [split_words(line, split) for line in read_lines(path, encoding)]
    if split == "words" and not _is_split(sentences):
        example = max((word for words in sentences[:20] for word in words), key=len)
        raise FileError(
            f"{quoted(path)} is not split into words: {example[:30]!r} would be one word.",
            "Write a sentence on each line, with spaces between its words. "
            "For Chinese, you can set split='characters' instead.",
        )
    return sentences


def read_lines(path: AnyPath, encoding: str = "utf-8") -> list[str]:
    """The lines that are not blank, with single spaces between their words."""
    with in_memory(to_path(path)):
        text = read_text(to_path(path), encoding).translate(_INVISIBLE)
        lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    if not lines:
        raise FileError(
            f"{quoted(path)} is empty.",
            "Write a sentence on each line of it, or set the path to another file.",
        )
    return lines


def split_words(line: str, split: str = "words") -> list[str]:
    """The line in lower case, cut at white space, or into characters if `split="characters"`."""
    one_of("split", split, ["words", "characters"])
    if not isinstance(line, str):
        raise WrongTypeError(f"Expected a line of text, but got a {type(line).__name__}.")
    words = unicodedata.normalize("NFC", line.translate(_INVISIBLE).lower()).split()
    return words if split == "words" else list("".join(words))


def _is_split(sentences: list[list[str]]) -> bool:
    """Not if most lines are a single word, nor if most of the text is long runs of Chinese."""
    single = sum(len(words) == 1 for words in sentences)
    words = [word for sentence in sentences[:1000] for word in sentence]
    in_runs = sum(len(word) for word in words if _wide(word) > _LONGEST_CHINESE_WORD)
    return 2 * single <= len(sentences) and 2 * in_runs <= sum(map(len, words))


def _wide(word: str) -> int:
    return sum(unicodedata.east_asian_width(letter) == "W" for letter in word)
