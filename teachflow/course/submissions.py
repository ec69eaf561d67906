"""Finds the notebooks that a class hands in: in folders, zips, and zips inside zips.

A zip is read in memory and never unpacked, so the names in it cannot reach the disk.
"""

import glob
import io
import os
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from teachflow.core.errors import UsageError
from teachflow.course import notebooks
from teachflow.course.notebooks import Notebook

MOST_UNPACKED = 4 * 10**9  # bytes of notebooks and inner zips, from one zip on the disk
MOST_INNER = 500 * 10**6
MOST_MEMBERS = 100_000
MOST_DEPTH = 4

_NOTEBOOKS = (".ipynb", ".ipynb.json", ".ipynb.txt")  # a browser may add the second suffix
_UNOPENED = (".rar", ".7z", ".tar", ".gz", ".tgz")
_UTF8_FLAG, _PASSWORD_FLAG = 0x800, 0x1


@dataclass(frozen=True)
class Submission:
    name: str  # its path, which may lead through zips
    notebook: Notebook | None = None
    problem: str | None = None  # why there is no notebook


class Search:
    def __init__(self, course_files: Sequence[str]) -> None:
        self._course_files = {PurePosixPath(name).name for name in course_files}
        self.solutions = 0  # how many notebooks were passed over as worked answers
        self._bytes = self._members = 0

    def find(self, paths: Sequence[Path]) -> list[Submission]:
        found = []
        for path in dict.fromkeys(match for given in paths for match in _expanded(given)):
            inside = list(self._in_folder(path) if path.is_dir() else self._in_file(path))
            found += inside or [Submission(_shown(path), problem="This folder has no notebooks.")]
        # One zip can hold two files of one name, and two paths can lead to one file.
        return list({(one.name, repr(one)): one for one in found}.values())

    def _in_folder(self, folder: Path) -> Iterator[Submission]:
        for path in sorted(folder.rglob("*")):
            if self._is_wanted(path.relative_to(folder).parts) and not path.is_dir():
                yield from self._in_file(path)

    def _is_wanted(self, parts: Sequence[str]) -> bool:
        """Not the hidden copies that Jupyter and macOS make, nor what came with the course."""
        if any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in parts):
            return False
        name = parts[-1].lower()
        if not name.endswith(_NOTEBOOKS):
            return name.endswith((".zip", *_UNOPENED)) and parts[-1] not in self._course_files
        self.solutions += "solutions" in parts
        return "solutions" not in parts

    def _in_file(self, path: Path) -> list[Submission]:
        name, self._bytes, self._members = _shown(path), 0, 0
        try:
            if path.suffix.lower() == ".zip" and path.is_file():
                with path.open("rb") as file:
                    return self._in_zip(name, file, depth=1)
            _refuse_other_archives(name)
            return [_submission(name, notebooks.load(path))]
        except (UsageError, OSError, _TooMuch) as error:
            return [_unread(name, error)]

    def _in_zip(self, name: str, file: IO[bytes], depth: int) -> list[Submission]:
        try:
            archive = zipfile.ZipFile(file)
        except Exception:  # damaged bytes can make a parser fail in any way
            raise UsageError("It is not a zip, or is damaged.", "Download it again.") from None
        self._members += len(archive.infolist())
        if self._members > MOST_MEMBERS:
            raise _TooMuch(f"It holds over {MOST_MEMBERS:,} files.")
        found = []
        for inner, member in sorted(map(_named, archive.infolist()), key=lambda pair: pair[0]):
            parts = PurePosixPath(inner).parts
            if parts and not inner.endswith("/") and self._is_wanted(parts):
                try:
                    found += self._in_member(f"{name}/{inner}", archive, member, depth)
                except UsageError as error:
                    found.append(_unread(f"{name}/{inner}", error))
        return found or [Submission(name, problem="This zip has no notebooks.")]

    def _in_member(
        self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, depth: int
    ) -> list[Submission]:
        _refuse_other_archives(name)
        is_zip = name.lower().endswith(".zip")
        if not is_zip:
            notebooks.check_size(member.file_size)
        elif depth == MOST_DEPTH or member.file_size > MOST_INNER:
            raise UsageError(
                f"It is over {MOST_INNER // 10**6} MB, or inside {MOST_DEPTH} other zips.",
                "Unpack it first.",
            )
        self._bytes += member.file_size
        if self._bytes > MOST_UNPACKED:
            raise _TooMuch(f"It unpacks to over {MOST_UNPACKED // 10**9} GB.")
        content = _unpacked(archive, member)
        if is_zip:
            return self._in_zip(name, io.BytesIO(content), depth + 1)
        return [_submission(name, notebooks.parse(content))]


class _TooMuch(Exception):
    """Ends the search of a zip on the disk, with all the zips inside it."""


def _expanded(path: Path) -> list[Path]:
    """Windows's shells leave `*` to the program."""
    path = Path(os.path.expanduser(path))
    matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path)))
    return [Path(match) for match in matches] or [path]


def _submission(name: str, document: notebooks.Document) -> Submission:
    return Submission(name, notebooks.summary(PurePosixPath(name).stem, document))


def _unread(name: str, error: Exception) -> Submission:
    if isinstance(error, UsageError):
        return Submission(name, problem=f"{error.problem} {error.fix}".strip())
    if isinstance(error, OSError):
        return Submission(name, problem=f"Cannot read it: {error.strerror}.")
    return Submission(name, problem=f"{error} Unpack it, and mark the folder.")


def _refuse_other_archives(name: str) -> None:
    if name.lower().endswith(_UNOPENED):
        raise UsageError("Only zip archives are opened.", "Unpack it first.")


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _PASSWORD_FLAG:
        raise UsageError("It needs a password.", "Unpack it first.")
    # zipfile unpacks the other methods, bzip2 and LZMA, with no bound on their size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UsageError("It is packed by a method other than deflate.", "Unpack it first.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)
    except Exception:
        raise UsageError("It is damaged inside the zip.", "Download the zip again.") from None


def _named(member: zipfile.ZipInfo) -> tuple[str, zipfile.ZipInfo]:
    name = member.orig_filename  # on Windows, `filename` has lost each GBK byte that is a backslash
    if not member.flag_bits & _UTF8_FLAG:
        name = _decoded(name.encode("cp437"))
    return unicodedata.normalize("NFC", name).replace("\\", "/"), member


def _shown(path: Path) -> str:
    """`unzip` leaves GBK names as they are."""
    name = path.as_posix()
    is_undecoded = any("\udc80" <= character <= "\udcff" for character in name)
    return "/".join(map(_decoded, os.fsencode(name).split(b"/"))) if is_undecoded else name


def _decoded(name: bytes) -> str:
    """A zip does not say whether an unflagged name is UTF-8, from macOS, or GBK, from Windows."""
    try:
        text = unicodedata.normalize("NFC", name.decode())
    except UnicodeDecodeError:
        return name.decode("gb18030", errors="replace")
    # A few names, such as 郑伟, are valid UTF-8 by chance: they then read as signs past Latin.
    if "\u0250" <= max(text, default="") < "\u0800":
        with suppress(UnicodeDecodeError):
            return name.decode("gb2312")
    return text
