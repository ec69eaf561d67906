"""Reading a file piece by piece, when it may be gzipped, cut short, or far larger than it looks.

A header can claim any size, so nothing is allocated on its word: bytes are kept as they arrive.
"""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from teachflow.files.reading import DATA, Limit, open_file, parsing

_GZIP_MARK = b"\x1f\x8b"
PIECE = 1 << 20


@contextmanager
def opened(path: Path, kind: str, limit: Limit = DATA) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if need be. Whatever is raised inside is blamed on the file."""
    with open_file(path, limit) as file, parsing(path, kind):
        yield unpacked(file, path, limit)


def unpacked(file: IO[bytes], path: Path, limit: Limit) -> IO[bytes]:
    """A stream of an open file's content, which is refused as soon as it passes the limit."""
    stream = io.BufferedReader(_Limited(file, path, limit))
    if stream.peek(2)[:2] != _GZIP_MARK:  # a browser may unpack a file and keep its name
        return stream
    return io.BufferedReader(_Limited(gzip.GzipFile(fileobj=stream), path, limit))


class _Limited(io.RawIOBase):
    def __init__(self, file: Any, path: Path, limit: Limit) -> None:
        self._file, self._path, self._limit, self._count = file, path, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._file.read(min(len(buffer), PIECE))
        self._count += len(piece)
        self._limit.check(self._path, self._count)
        buffer[: len(piece)] = piece
        return len(piece)


def read_up_to(stream: IO[bytes], size: int) -> bytearray:
    """`size` bytes, or as many as there are. `stream.read(size)` would reserve them all first."""
    data = bytearray()
    while piece := stream.read(min(PIECE, size - len(data))):
        data += piece
    return data
