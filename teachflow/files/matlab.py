"""Reads rows of whole numbers from a MATLAB 5 file: a header, then a tree of tagged elements."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from teachflow.files.reading import Cursor, Limit, parsing, read_file

_LIMIT = Limit(10**7, "a MATLAB file")
_DTYPES = {1: "i1", 2: "u1", 3: "<i2", 4: "<u2", 5: "<i4", 6: "<u4", 7: "<f4", 9: "<f8", 12: "<i8"}
_COMPRESSED = 15


def read_row(path: Path, name: str) -> list[int]:
    """The numbers of the variable with this name."""
    data, unpacked = read_file(path, _LIMIT), 0
    with parsing(path, f"a MATLAB 5 file with {name!r}"):
        if data[126:128] != b"IM":
            raise ValueError("it does not start with the header of one")
        for tag, matrix in _elements(data[128:]):
            if tag == _COMPRESSED:
                content = zlib.decompressobj().decompress(matrix, _LIMIT.size + 1)
                _LIMIT.check(path, unpacked := unpacked + len(content))
                [(_, matrix)] = _elements(content)
            _flags, _shape, (_, found), (tag, numbers), *_ = _elements(matrix)
            if found == name.encode() and tag in _DTYPES:
                return [int(number) for number in np.frombuffer(numbers, _DTYPES[tag])]
        raise ValueError("it has no such numbers")


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    cursor = Cursor(data)
    while not cursor.is_finished:
        short_size, tag = divmod(cursor.number("uint32"), 1 << 16)
        size = short_size or cursor.number("uint32")  # up to 4 bytes share the tag's 8
        yield tag, bytes(cursor.take(size))
        cursor.take(0 if tag == _COMPRESSED else -size % (4 if short_size else 8))
