"""How do you read a file from a stranger? Believe no name and no size in it without a check.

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
from typing import Any

import numpy as np

from teachflow.core.errors import TeachflowError, WrongTypeError
from teachflow.files.ranks import as_written

AnyPath = str | os.PathLike[str]

WORKSPACE = ".teachflow-saving"  # exists in a folder only while a save into it is unfinished
EARLIER = f"{WORKSPACE}/earlier"  # where that save keeps the files that it is replacing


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


def inside(folder: Path, name: str) -> Path:
    """The path of `name` in the folder. A model chooses its names, so one may be `../../x`."""
    parts = name.split("/")
    odd = {"", ".", "..", WORKSPACE}.intersection(parts) or "\0" in name or "\\" in name
    if odd or Path(name).drive:
        raise FileError(
            f"{quoted(name)} cannot be the name of a file inside {quoted(folder)}.",
            "A model's files stay in its folder. Use a plain name, such as 'fc_0.w_0'.",
        )
    return folder.joinpath(*parts)


def refuse_links_out_of(folder: Path, path: Path) -> None:
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise FileError(
            f"{quoted(path)} is a link that leads out of the model's folder.",
            "If you trust it, put a copy of the file in its place.",
        )


def locate(folder: Path, name: str) -> Path:
    """Where a model's file is. After a killed save, that is where the save put it aside."""
    folder = as_written(folder)
    path, earlier = inside(folder, name), inside(folder / EARLIER, name)
    found = earlier if os.path.lexists(earlier) else path
    refuse_links_out_of(folder, found)
    return found


def read_file(path: Path) -> bytes:
    path = as_written(path)
    try:
        if path.is_file():  # a pipe or a device might never end
            return path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {quoted(path)}: {error.strerror}.") from None
    raise FileError(
        f"There is no file {quoted(path)}.",
        f"Check the path. A relative one starts from {quoted(Path.cwd())}.",
    )


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Damaged bytes can make a parser fail in any way. Whichever it is, blame the file by name."""
    try:
        yield
    except FileError:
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

    def finish(self) -> None:
        if self._rest:
            raise ValueError(f"{len(self._rest):,} bytes are left over at its end")
