"""What is in a v2 checkpoint? A tar with two members for each parameter.

    fc.w             uint32 0, uint32 4, uint64 count, and then that many float32
    fc.w.protobuf    its name, size and shape, and how it was initialised

It is read in memory and never extracted, so a member's name is only ever a name.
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
from typing import Any

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.paddle.v2._weights import Weight
from teachflow.dialects.paddle.v2.attr import Param
from teachflow.files.messages import message_classes
from teachflow.files.reading import Cursor, parsing, quoted, read_file, to_path
from teachflow.files.writing import write_file

_HEADER = struct.Struct("<IIQ")
_DESCRIPTION = ".protobuf"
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
        _binary(target, "writable", "wb").write(content)


def read(source: Any) -> list[tuple[Weight, Any]]:
    """Every parameter, or a refusal: never some of them."""
    is_path = isinstance(source, str | os.PathLike)
    file = io.BytesIO(read_file(to_path(source))) if is_path else _binary(source, "readable", "rb")
    name = source if is_path else getattr(source, "name", "") or "the file"
    with parsing(Path(str(name)), "a tar of Paddle v2 parameters"):
        content = file.read()
        return _unpack(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)


def _binary(file: Any, able: str, mode: str) -> Any:
    file = getattr(file, "buffer", file)  # Python 2 made no difference between "w" and "wb"
    is_binary = hasattr(file, able) and not isinstance(file, io.TextIOBase)
    if not is_binary or file.closed or not getattr(file, able)():
        raise WrongTypeError(
            f"A tar needs a path, or a {able} file that is open, but got {file!r:.80}.",
            f"Give the path, or use it inside `with open(path, {mode!r}) as file:`.",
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
                member.size = len(data)
                tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def _unpack(content: bytes) -> list[tuple[Weight, Any]]:
    members, found = _members(content), []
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


def _members(content: bytes) -> dict[str, bytes]:
    members = {}
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
        for member in tar:
            if not member.isreg() or member.issparse() or member.name in members:
                raise ValueError(f"its member {quoted(member.name)} is a repeat or no plain file")
            members[member.name] = content[member.offset_data : member.offset_data + member.size]
        # tarfile takes a broken header for the end. After the real end there are only zeros.
        if content[tar.offset :].strip(b"\0"):
            raise ValueError(f"it cannot be read past byte {tar.offset:,}")
    return members
