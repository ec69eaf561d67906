"""The `.ckpt` format. It is one protobuf message: a list of names, each with an array or a text.

A large array takes several entries in a row. A checksum may follow the message. A file that is cut
between two entries is still a valid message, so ours start with their size, in a field of our own
that MindSpore skips.
"""

import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.dialects.mindspore.common.dtype import pytype_to_dtype
from teachflow.files.protobuf import Schema, message_classes
from teachflow.files.reading import Cursor, parsing, quoted, read_file
from teachflow.files.writing import write_file

SCHEMA: Schema = {
    "Checkpoint": {1: "repeated Entry entries", 2047: "fixed64 file_size"},
    "Entry": {1: "string name", 2: "Array array"},
    "Array": {1: "repeated int64 dims", 2: "string dtype", 3: "bytes content"},
}
LARGEST_ENTRY = 512 * 2**20  # bytes
_DTYPES = {str(pytype_to_dtype(np.dtype(code))): np.dtype(code) for code in "?bhiqBHIQefd"}
_CRC_MARK, _CRC_SIZE = b"crc_num", 10


@cache
def _checkpoint() -> Any:
    return message_classes(SCHEMA)["Checkpoint"]


def write(path: Path, values: Mapping[str, Any], with_crc: bool = False) -> None:
    """Each value is a NumPy array or a string."""
    entries = (entry for name, value in values.items() for entry in _entries(name, value))
    # Messages that are laid end to end read as one, with all their entries.
    content = b"".join(_checkpoint()(entries=[entry]).SerializeToString() for entry in entries)
    size = len(_header(0)) + len(content) + (len(_CRC_MARK) + _CRC_SIZE if with_crc else 0)
    content = _header(size) + content
    write_file(path, content + _checksum(content) if with_crc else content)


def _header(file_size: int) -> bytes:
    return bytes(_checkpoint()(file_size=file_size).SerializeToString())


def _entries(name: str, value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, str):
        dims, dtype, content = [0], "str", (value or "\0").encode("utf-32-le")
    else:
        dims, dtype = value.shape, str(pytype_to_dtype(value.dtype))
        content = value.astype(value.dtype.newbyteorder("<")).tobytes()
    for start in range(0, len(content) or 1, LARGEST_ENTRY):
        piece = content[start : start + LARGEST_ENTRY]
        yield {"name": name, "array": {"dims": dims, "dtype": dtype, "content": piece}}


def _checksum(content: bytes) -> bytes:
    return _CRC_MARK + zlib.crc32(content).to_bytes(_CRC_SIZE, "big")


def read(path: Path) -> dict[str, Any]:
    """Every value in the file, or a refusal. A checksum is always checked if there is one."""
    with parsing(path, "a MindSpore checkpoint"):
        content = read_file(path)
        _require_whole(content)
        tail = content[-len(_CRC_MARK) - _CRC_SIZE :]
        if tail.startswith(_CRC_MARK):
            content = content[: -len(tail)]
            if tail != _checksum(content):
                raise ValueError("its checksum does not match")
        values = {}
        for name, entries in groupby(_checkpoint().FromString(content).entries, lambda e: e.name):
            if name in values or not isinstance(name, str):
                raise ValueError(f"the name {quoted(name)} is repeated or is not text")
            values[name] = _value(name, [entry.array for entry in entries])
        if not values:
            raise ValueError("it holds no values")
        return values


def _require_whole(content: bytes) -> None:
    if content[:2] == _header(0)[:2]:  # the field's number
        size = _checkpoint().FromString(content[: len(_header(0))]).file_size
        if len(content) < size:
            raise ValueError(f"it is cut short, at {len(content):,} of its {size:,} bytes")


def _value(name: str, pieces: list[Any]) -> Any:
    dims, dtype = list(pieces[0].dims), pieces[0].dtype
    content = b"".join(piece.content for piece in pieces)
    if dtype == "str":
        return content.decode("utf-32-le").rstrip("\0")
    if dtype not in _DTYPES:
        raise ValueError(f"{quoted(name)} has the dtype {quoted(dtype)}, which teachflow lacks")
    cursor = Cursor(content)
    is_old_scalar = dims == [0] and content  # as MindSpore 1.0 wrote them
    array = cursor.array(_DTYPES[dtype], [] if is_old_scalar else dims)
    cursor.finish()
    return array
