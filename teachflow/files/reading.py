"""Reading a file from a stranger, believing no size in it without a check.

>>> with parsing(Path("weights.bin"), "a weights file"):
...     cursor = Cursor(bytes([2, 7, 9]))  # a count, and then that many numbers
...     cursor.array("uint8", [cursor.number("uint8")])
array([7, 9], dtype=uint8)

Read `writing.py` next.
"""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from traceback import clear_frames
from typing import IO, Any, NamedTuple

import numpy as np

from teachflow.core.errors import TeachflowError, WrongTypeError
from teachflow.extras import MissingExtra
from teachflow.files.ranks import as_written

AnyPath = str | os.PathLike[str]


class FileError(TeachflowError, ValueError, RuntimeError):
    """A file is missing, damaged, of another kind, or meant for another network."""


def to_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise WrongTypeError(
            f"Expected a path, but got a {type(path).__name__}.",
            "Give a string or a pathlib.Path, and check the order of the arguments.",
        )
    if "\0" in str(path):
        raise FileError(f"{quoted(path)} cannot be a path.")
    return Path(os.path.expanduser(path))  # or a save would make a folder named "~"


def quoted(name: object) -> str:
    """A name or a path for a message: on one line, and without its middle if it is very long."""
    text = repr(str(name))
    return text if len(text) <= 200 else f"{text[:60]}...{text[-120:]}"


class Limit(NamedTuple):
    """The most bytes that teachflow reads from one file of some kind, once it is unpacked."""

    size: int
    kind: str

    def check(self, path: Path, size: int) -> None:
        if size > self.size:
            raise FileError(
                f"{quoted(path)} is too large: teachflow reads at most {self} of {self.kind}.",
                "Check that it is the right file. If it is, split it into smaller ones.",
            )

    def __str__(self) -> str:
        return f"{self.size / 10**9:g} GB" if self.size >= 10**9 else f"{self.size / 10**6:g} MB"


MODEL = Limit(4 * 10**9, "a model's file")
DATA = Limit(10**9, "a file of data or text")
PICTURE = Limit(200 * 10**6, "a picture")


@contextmanager
def open_file(path: Path, limit: Limit) -> Iterator[IO[bytes]]:
    path = as_written(path)
    try:
        if not path.is_file():  # a pipe or a device might never end
            raise FileError(
                f"There is no file {quoted(path)}.",
                f"Check the path. A relative one starts from {quoted(Path.cwd())}.",
            )
        with path.open("rb") as file:
            limit.check(path, os.fstat(file.fileno()).st_size)
            yield file
    except OSError as error:
        raise FileError(f"Cannot read {quoted(path)}: {error.strerror}.") from None


def read_file(path: Path, limit: Limit = MODEL) -> bytes:
    with open_file(path, limit) as file, in_memory(path):
        return file.read()


@contextmanager
def in_memory(path: Path) -> Iterator[None]:
    """A file within its limit may still be too much for this computer."""
    try:
        yield
    except MemoryError as error:
        clear_frames(error.__traceback__)  # a notebook keeps its last error, and so all the bytes
        raise FileError(
            f"There is not enough memory to read {quoted(path)}.",
            "Close other programs and notebooks, or split the file into smaller ones.",
        ) from None


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Damaged bytes can make a parser fail in any way. Whichever it is, blame the file by name."""
    try:
        with in_memory(path):
            yield
    except (FileError, MissingExtra):
        raise
    except Exception as error:
        detail = error.problem if isinstance(error, TeachflowError) else str(error)
        detail = " ".join(detail.split())[:200].rstrip(".") or type(error).__name__
        raise FileError(
            f"{quoted(path)} is damaged, or is not {kind}: {detail}.",
            "Check that it is the right file, then copy it or save it again.",
        ) from None


class Cursor:
    """Takes little-endian values off the front of some bytes."""

    def __init__(self, data: bytes) -> None:
        self._rest = memoryview(data)

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self._rest):
            raise ValueError(f"it promises {size:,} more bytes, but has {len(self._rest):,}")
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def number(self, dtype: str) -> int:
        return int(self.array(dtype, []))

    def array(self, dtype: Any, shape: Sequence[int]) -> Any:
        """Memory is allocated only once the bytes are known to be there."""
        kind = np.dtype(dtype)
        if kind.kind not in "biuf" or not all(isinstance(n, int) and n >= 0 for n in shape):
            raise ValueError(f"{kind}{list(shape)} is no array of numbers")
        data = self.take(math.prod(shape) * kind.itemsize)
        return np.frombuffer(data, kind.newbyteorder("<")).reshape(shape).astype(kind)

    @property
    def is_finished(self) -> bool:
        return not self._rest

    def finish(self) -> None:
        if self._rest:
            raise ValueError(f"{len(self._rest):,} bytes are left over at its end")
