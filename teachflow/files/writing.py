"""Writing a file all at once, so that a save which fails or is killed leaves the earlier one.

A rename happens completely or not at all, so the file is written under another name and then
renamed. Read `folders.py` next.
"""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from teachflow.core.errors import TeachflowError
from teachflow.files.ranks import own_path
from teachflow.files.reading import MODEL, quoted

UNFINISHED = ".teachflow-saving"  # starts the name of whatever a save has not finished

_FILE_IN_THE_WAY = (
    "This needs a folder, but there is a file. Choose another name, or move the file."
)
_FIXES: dict[int | None, str] = {
    errno.EISDIR: "This needs a file, but there is a folder. Choose another name.",
    errno.ENOTDIR: _FILE_IN_THE_WAY,
    errno.EEXIST: _FILE_IN_THE_WAY,
    errno.EFBIG: "Save it in several smaller parts.",
}


class SaveError(TeachflowError, OSError):
    """The system would not let a save finish."""


def write_file(path: Path, content: bytes, like: Path | None = None) -> None:
    """Replace the file that `path` leads to. It keeps its permissions, or gets those of `like`."""
    path = own_path(path)
    with saving(path):
        if _is_stream(path):
            path.write_bytes(content)
        else:
            with _drafted(path, content, like) as (draft, target):
                os.replace(draft, target)


def check_writable(path: Path) -> None:
    """Raise now what `write_file` would raise later, and leave the file as it is."""
    path = own_path(path)
    if not _is_stream(path):
        with saving(path), _drafted(path, b""):
            pass


def _is_stream(path: Path) -> bool:
    """A pipe, or a device such as /dev/null, holds nothing to keep and must not be replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def _drafted(path: Path, content: bytes, like: Path | None = None) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    draft = target.parent / f"{UNFINISHED}-{os.urandom(6).hex()}"
    try:
        write_draft(draft, content, like or target)
        yield draft, target
    finally:
        draft.unlink(missing_ok=True)


def write_draft(draft: Path, content: bytes, earlier: Path) -> None:
    """Write a new file that can take the place of `earlier`, which need not exist."""
    if len(content) > MODEL.size:
        raise OSError(errno.EFBIG, f"it would be over {MODEL}, which teachflow could not load")
    replaces = os.path.lexists(earlier)
    if replaces and earlier.is_dir():
        raise OSError(errno.EISDIR, f"{quoted(earlier.name)} is a folder")
    if replaces and not os.access(earlier, os.W_OK):  # a rename would not ask
        raise OSError(errno.EACCES, f"{quoted(earlier.name)} is read-only")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.touch(0o600 if replaces else 0o666, exist_ok=False)  # never more open than the earlier
    with draft.open("wb") as file:
        if replaces:
            _copy_permissions(earlier, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # or the rename could reach the disk before the bytes do


def _copy_permissions(source: Path, target: Path) -> None:
    """As far as the system allows: only root can set the owner, and FAT has no permissions."""
    status = source.stat()
    if hasattr(os, "chown"):
        for owner, group in [(-1, status.st_gid), (status.st_uid, -1)]:
            with suppress(OSError):
                os.chown(target, owner, group)
    with suppress(OSError):
        shutil.copystat(source, target)  # with Linux's access control lists
        os.utime(target)


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Turn the system's error into one that names the path and a fix."""
    try:
        yield
    except SaveError:
        raise
    except OSError as error:
        fix = _FIXES.get(error.errno, "Choose a place that you may write to, on a disk with room.")
        if sys.platform == "win32" and error.errno == errno.EACCES:  # it replaces no open file
            fix = f"If a program such as Excel has the file open, close it. Otherwise: {fix}"
        refusal = SaveError(f"Cannot save to {quoted(path)}: {error.strerror or error}.", fix)
        refusal.errno = error.errno
        raise refusal from None
