"""Reads a file as text: in UTF-8, or in the encoding that the user names. Nothing is guessed."""

import codecs
import re
from pathlib import Path

from teachflow.core.errors import UsageError
from teachflow.files.reading import DATA, FileError, Limit, in_memory, quoted, read_file

_SAVE_AGAIN = "It may be in GB2312, GBK or UTF-16. Save the file again as UTF-8."
_NAME_IT = (
    "Save it as UTF-8, or set encoding to the one it has: encoding='gb18030' for GBK, which "
    "Chinese Excel saves, 'utf-16' for its Unicode Text, or 'cp1252' in Western Europe."
)


def read_text(path: Path, encoding: str | None = None, limit: Limit = DATA) -> str:
    """The text without a byte-order mark, and with "\\n" at the end of each line.

    `encoding` is None where the user has no such argument, and then the file must be UTF-8.
    """
    data, name = read_file(path, limit), encoding or "UTF-8"
    fix = _NAME_IT if encoding else _SAVE_AGAIN
    with in_memory(path):
        try:
            if not codecs.lookup(name).name.startswith("utf-8") and _is_surely_utf8(data):
                raise FileError(
                    f"{quoted(path)} is UTF-8 text, which {name} would garble.",
                    "Set encoding to 'utf-8', and save any other files as UTF-8 too.",
                )
            text = data.decode(name)
        except (LookupError, TypeError):
            raise UsageError(f"There is no encoding {name!r}.", fix) from None
        except UnicodeDecodeError as error:
            line = data[: error.start].decode(name, "replace").count("\n") + 1
            raise FileError(f"Line {line} of {quoted(path)} is not {name} text.", fix) from None
        if "\0" in text:  # English in UTF-16 is valid UTF-8, with a NUL beside each letter
            raise FileError(f"{quoted(path)} is not {name} text: it has NUL bytes.", fix)
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _is_surely_utf8(data: bytes) -> bool:
    """Other encodings can match UTF-8's two-byte letters by chance, but hardly its longer ones."""
    try:
        return re.search("[^\0-\u07ff]", data.decode()) is not None
    except UnicodeDecodeError:
        return False
