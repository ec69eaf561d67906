"""Reads zip and tar archives, gzipped or not, whose names and sizes are a stranger's word."""

import io
import os
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np

from teachflow.files import pickles
from teachflow.files.reading import DATA, Cursor, Limit, open_file, parsing
from teachflow.files.streams import PIECE, read_up_to, unpacked
from teachflow.files.writing import UNFINISHED, saving

MOST_MEMBERS = 500_000

Member = tuple[str, int, IO[bytes] | None]  # name, size and content. A link or a device has none


def members(
    path: Path, kind: str, wanted: Callable[[str], Any], limit: Limit = DATA
) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each file that is wanted, in the order of the archive."""
    with parsing(path, kind):
        for name, size, file in _members(path, limit):
            if file and wanted(name):
                yield name, bytes(read_up_to(file, size))


def read_members(path: Path, kind: str, *names: str) -> list[bytes]:
    """The content of each of these files."""
    found = dict(members(path, kind, names.__contains__))
    with parsing(path, kind):
        if missing := [name for name in names if name not in found]:
            raise ValueError(f"it lacks {', '.join(missing)}")
    return [found[name] for name in names]


def read_npz(path: Path, kind: str, *names: str) -> list[Any]:
    """These arrays of NumPy's archive. An array of objects comes as a list of plain values."""
    contents = read_members(path, kind, *(f"{name}.npy" for name in names))
    with parsing(path, kind):
        return [_npy(content) for content in contents]


def _npy(content: bytes) -> Any:
    file, npy = io.BytesIO(content), np.lib.format
    is_short = npy.read_magic(file) == (1, 0)
    header = npy.read_array_header_1_0(file) if is_short else npy.read_array_header_2_0(file)
    if header[2].kind == "O":
        return pickles.loads(file.read(), of_objects=True)
    Cursor(content[file.tell() :]).array(header[2], header[0])  # the promised numbers are there
    return np.load(io.BytesIO(content))


def extract(path: Path, folder: Path, limit: Limit) -> None:
    """Unpack into the folder, whose other files stay. A refused archive changes nothing."""
    with saving(folder), TemporaryDirectory(prefix=UNFINISHED, dir=folder.parent) as scratch:
        whole = Path(scratch, "unpacked")
        whole.mkdir()
        with parsing(path, "a zip, a tar or a gzipped tar"):
            for name, _, file in _members(path, limit):
                relative = PureWindowsPath(name)  # which knows both kinds of slash, and drives
                has_drive = relative.anchor or (os.name == "nt" and ":" in name)
                if file is None or has_drive or ".." in relative.parts:
                    raise ValueError(f"{name!r} is a link or a device, or leads out of the folder")
                target = whole.joinpath(*relative.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        shutil.copytree(whole, folder, copy_function=os.replace, dirs_exist_ok=True)


def _members(path: Path, limit: Limit) -> Iterator[Member]:
    with open_file(path, limit) as file:
        is_zip, total = file.read(4) == b"PK\3\4", 0
        file.seek(0)
        found = _of_zip(file) if is_zip else _of_tar(unpacked(file, path, limit), limit)
        for count, (name, size, content) in enumerate(found, 1):
            limit.check(path, total := total + size)
            if count > MOST_MEMBERS:
                raise ValueError(f"it has over {MOST_MEMBERS:,} members")
            if not name.endswith("/"):
                yield name.removeprefix("./"), size, content


def _of_zip(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            # zipfile unpacks the other methods, bzip2 and LZMA, with no bound on their size.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{member.filename!r} is packed by a method other than deflate")
            with archive.open(member) as content:
                yield member.filename, member.file_size, content


def _of_tar(stream: IO[bytes], limit: Limit) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
        for member in archive:
            if not 0 <= member.size <= limit.size or member.issparse():
                raise ValueError(f"{member.name!r} claims to hold {member.size:,} bytes")
            content = archive.extractfile(member) if member.isfile() else None
            yield member.name + "/" * member.isdir(), member.size, content
    while stream.read(PIECE):  # reaching the end makes gzip test its checksum
        pass
