"""A pretrained model's tokenizer, whose tokens are pieces of words, or even of characters."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from teachflow.core.arguments import string, whole_number
from teachflow.core.errors import OutOfRangeError, UsageError
from teachflow.extras import import_extra
from teachflow.files.reading import Limit, parsing, read_file

_TOKENIZER = Limit(100 * 10**6, "a tokenizer")
# The file spells each byte as a character: as itself if that is visible, or else from U+0100 on.
_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _VISIBLE}
_BYTES |= {chr(256 + n): byte for n, byte in enumerate(sorted({*range(256)} - {*_VISIBLE}))}


class Tokenizer:
    """Byte-pair encoding, from a `tokenizer.json`. `beam_search` takes it as a vocabulary."""

    UNKNOWN = None  # every text is made of bytes, and every byte is a token

    def __init__(self, path: Path, size: int) -> None:
        """`size` is how many ids the model has, which may be more than the file uses."""
        library = import_extra("tokenizers", "hub", "A pretrained tokenizer")
        with parsing(path, "GPT-2's kind of tokenizer"):
            # The file keeps the truncation and padding that its last user asked for.
            saved = json.loads(read_file(path, _TOKENIZER)) | {"truncation": None, "padding": None}
            if saved["decoder"]["type"] != "ByteLevel":
                raise ValueError("its tokens are not made of bytes")
            encoder = library.Tokenizer.from_str(json.dumps(saved))
            self._encoder = encoder.compile() if hasattr(encoder, "compile") else encoder  # 1.0 on
            self._tokens = {n: _unspelt(token) for token, n in saved["model"]["vocab"].items()}
            self._tokens |= {x["id"]: x["content"].encode() for x in saved["added_tokens"]}
        self._size = size

    def encode(self, text: str) -> list[int]:
        """The ids of the text's tokens."""
        if any("\ud800" <= character <= "\udfff" for character in string("text", text)):
            raise UsageError("The text has half of a surrogate pair.", "Read its file as UTF-8.")
        return list(self._encoder.encode(text).ids)

    def decode(self, ids: Iterable[int]) -> str:
        """The text. Bytes that are only part of a character become �."""
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        return b"".join(map(self.bytes_of, ids)).decode(errors="replace")

    def bytes_of(self, number: int) -> bytes:
        """What one token stands for."""
        if whole_number("An id", number, least=0) >= len(self):
            raise OutOfRangeError(f"No token has the id {number}: there are {len(self):,}.")
        return self._tokens.get(number, b"")

    @cached_property
    def words(self) -> Sequence[str]:
        """A label for each id: `␣the` starts with a space, `\\xe4` is a byte, `<e>` the end."""
        return [label(self.bytes_of(number)) or f"<{number}>" for number in range(len(self))]

    def __getitem__(self, word: str) -> int:
        return self._ids[word]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Tokenizer of {len(self):,} tokens>"


def _unspelt(token: str) -> bytes:
    return bytes(map(_BYTES.__getitem__, token)) if _BYTES.keys() >= set(token) else token.encode()


def label(token: bytes) -> str:
    """The token in visible characters."""
    if token == b"<|endoftext|>":
        return "<e>"
    text = token.replace(b"\\", b"\\\\").decode(errors="backslashreplace")
    return "".join(map(_visible, text))


def _visible(character: str) -> str:
    """Escapes tell a character from a byte, so that no two tokens have one label."""
    if character.isprintable() and character != "␣":
        return character.replace(" ", "␣")
    return repr(character)[1:-1] if character.isascii() else f"\\u{ord(character):04x}"
