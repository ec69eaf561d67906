"""How is a data file read, when it may be gzipped, cut short, or not what its name says?

A header can claim any size, so nothing is allocated on its word: bytes are kept as they arrive.
"""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from teachflow.files.reading import FileError, parsing, quoted

_GZIP_MARK = b"\x1f\x8b"
PIECE = 1 << 20


def find(folder: Path, name: str) -> Path | None:
    """The file of this name, with or without `.gz` at its end."""
    stem = name.removesuffix(".gz")
    return next((path for path in (folder / f"{stem}.gz", folder / stem) if path.is_file()), None)


@contextmanager
def opened(path: Path, kind: str) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if need be. Whatever is raised inside is blamed on the file."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise FileError(f"Cannot read {quoted(path)}: {error.strerror}.") from None
    with file, parsing(path, kind):
        gzipped = file.peek(2)[:2] == _GZIP_MARK  # a browser may unpack a file and keep its name
        yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if gzipped else file


def read_up_to(stream: IO[bytes], size: int) -> bytearray:
    """`size` bytes, or as many as there are. `stream.read(size)` would reserve them all first."""
    data = bytearray()
    while piece := stream.read(min(PIECE, size - len(data))):
        data += piece
    return data
