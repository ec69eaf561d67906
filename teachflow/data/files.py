"""How is a data file read, when it may be gzipped, cut short, or not what its name says?

A header can claim any size, so nothing is allocated on its word: bytes are kept as they arrive.
"""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from teachflow.core.errors import UsageError

_GZIP_MARK = b"\x1f\x8b"
_PIECE = 1 << 20


def refusal(path: Path, kind: str, reason: str) -> UsageError:
    return UsageError(
        f"{path} cannot be read as {kind}: {reason}.",
        "Replace it with a whole copy of the original file.",
    )


@contextmanager
def opened(path: Path, kind: str) -> Iterator[io.BufferedIOBase]:
    """The file's bytes, unpacked if they are gzipped. Browsers unpack files without renaming."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MARK else file
            yield stream
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise refusal(path, kind, reason) from None


def read_up_to(stream: io.BufferedIOBase, size: int) -> bytearray:
    """`size` bytes, or as many as there are. `stream.read(size)` would reserve them all first."""
    data = bytearray()
    while piece := stream.read(min(_PIECE, size - len(data))):
        data += piece
    return data
