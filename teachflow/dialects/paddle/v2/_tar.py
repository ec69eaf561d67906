"""A v2 checkpoint, which is a tar with two members for each parameter.

    fc.w             uint32 0, uint32 4, uint64 count, and then that many float32
    fc.w.protobuf    its name, size and shape, and how it was initialised

It is read in memory and never extracted, so a member's name is only ever a name.

Paddle never closed its tars, so one that is cut between two parameters looks whole. Ours name
teachflow as each member's owner, and such a tar must have its end blocks.
"""

import gzip
import io
import math
import os
import struct
import tarfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import IO, Any

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.paddle.v2._weights import Weight
from teachflow.dialects.paddle.v2.attr import Param
from teachflow.files.protobuf import message_classes
from teachflow.files.reading import MODEL, Cursor, open_file, parsing, quoted, to_path
from teachflow.files.streams import PIECE, unpacked
from teachflow.files.writing import write_file

_HEADER = struct.Struct("<IIQ")
_DESCRIPTION = ".protobuf"
_OWNER = "teachflow"
_FIELDS = {
    1: "string name",
    2: "uint64 size",
    5: "double initial_mean",
    6: "double initial_std",
    9: "repeated uint64 dims",
    11: "int32 initial_strategy",
}


@cache
def _config() -> Any:
    return message_classes({"ParameterConfig": _FIELDS})["ParameterConfig"]


def write(target: Any, parameters: Iterable[tuple[Weight, Any]]) -> None:
    """To an open file in one write, or to a path completely or not at all."""
    content = _pack(parameters)
    if isinstance(target, str | os.PathLike):
        path = to_path(target)
        write_file(path, gzip.compress(content, 1, mtime=0) if path.suffix == ".gz" else content)
    else:
        binary(target, "writable", "wb").write(content)


def read(source: Any) -> list[tuple[Weight, Any]]:
    """Every parameter, or a refusal: never some of them."""
    if isinstance(source, str | os.PathLike):
        with open_file(to_path(source), MODEL) as file:
            return read(file)
    path, file = name_of(source), binary(source, "readable", "rb")
    with parsing(path, "a tar of Paddle v2 parameters"):
        return _unpack(_members(unpacked(file, path, MODEL), path))


def name_of(file: Any) -> Path:
    return Path(str(getattr(file, "name", "") or "the file"))


def binary(file: Any, able: str, mode: str) -> Any:
    file = getattr(file, "buffer", file)  # Python 2 made no difference between "w" and "wb"
    is_binary = hasattr(file, able) and not isinstance(file, io.TextIOBase)
    if not is_binary or file.closed or not getattr(file, able)():
        raise WrongTypeError(
            f"This needs a {able} file that is open or, for a tar, a path, but got {file!r:.80}.",
            f"Use it inside `with open(path, {mode!r}) as file:`.",
        )
    return file


def _pack(parameters: Iterable[tuple[Weight, Any]]) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for weight, array in parameters:
            config = _config()(name=weight.name, size=array.size, dims=weight.shape)
            config.initial_mean, config.initial_std = weight.mean, weight.spread
            config.initial_strategy = int(weight.uniform)
            members = {
                weight.name: _HEADER.pack(0, 4, array.size) + array.astype("<f4").tobytes(),
                weight.name + _DESCRIPTION: config.SerializeToString(),
            }
            for name, data in members.items():
                member = tarfile.TarInfo(name)
                member.size, member.uname = len(data), _OWNER
                tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def _unpack(members: dict[str, bytes]) -> list[tuple[Weight, Any]]:
    found = []
    for name in [name for name in members if name.endswith(_DESCRIPTION)]:
        config = _config().FromString(members.pop(name))
        shape = tuple(config.dims) or (1, config.size)
        if config.name + _DESCRIPTION != name or config.name not in members:
            raise ValueError(f"the numbers that {quoted(name)} describes are missing")
        numbers = Cursor(members.pop(config.name))
        header = _HEADER.unpack(numbers.take(_HEADER.size))
        if header != (0, 4, config.size) or math.prod(shape) != config.size:
            raise ValueError(f"{quoted(config.name)} is not the {config.size} floats it should be")
        start = config.initial_mean, config.initial_std, config.initial_strategy == 1
        found.append((Weight(config.name, shape, Param(), *start), numbers.array("float32", shape)))
        numbers.finish()
    if members:
        raise ValueError(f"nothing describes its member {quoted(next(iter(members)))}")
    if not found:
        raise ValueError("it holds no parameter")
    return found


def _members(stream: IO[bytes], path: Path) -> dict[str, bytes]:
    """Each header is checked as it arrives, so a huge file of something else is refused at once."""
    members, source, is_ours = {}, _Rewindable(stream), False
    with tarfile.open(fileobj=source, mode="r:") as tar:
        for member in tar:
            if not member.isreg() or member.issparse() or member.name in members:
                raise ValueError(f"its member {quoted(member.name)} is a repeat or no plain file")
            MODEL.check(path, member.offset_data + member.size)
            members[member.name] = source.read(member.size)
            is_ours |= member.uname == _OWNER
        source.seek(tar.offset)
        ending = source.read(PIECE)
    # tarfile takes a broken header for the end. After the real end there are only a few zeros.
    if ending.strip(b"\0") or len(ending) == PIECE:
        raise ValueError(f"it cannot be read past byte {tar.offset:,}")
    if is_ours and (len(ending) < 2 * tarfile.BLOCKSIZE or source.tell() % tarfile.RECORDSIZE):
        raise ValueError(f"it is cut short, at {source.tell():,} bytes")
    return members


class _Rewindable(io.BytesIO):
    """Takes bytes from a stream only as they are asked for, and keeps them."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: Any = 0, /) -> bytes:
        start, end = self.tell(), self.seek(0, os.SEEK_END)
        while end < start + size and (piece := self._stream.read(min(PIECE, start + size - end))):
            end += self.write(piece)
        self.seek(start)
        return super().read(size)
