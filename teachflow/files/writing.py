"""What if a save is killed halfway? Nothing is overwritten in place, so the earlier one survives.

A rename happens completely or not at all. One file is therefore written under another name and
then renamed. A folder of many files cannot be swapped like that, since it may hold the user's other
files too, so `write_files` keeps what it replaces until one last rename says that all is done.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from teachflow.core.errors import TeachflowError
from teachflow.files.ranks import own_folder, own_path
from teachflow.files.reading import EARLIER, WORKSPACE, inside, quoted, refuse_links_out_of

_FILE_IN_THE_WAY = "A file stands where this needs a folder. Choose another name, or move the file."
_FIXES: dict[type, str] = {
    IsADirectoryError: "A folder stands where this needs a file. Choose another name.",
    NotADirectoryError: _FILE_IN_THE_WAY,
    FileExistsError: _FILE_IN_THE_WAY,
}


class SaveError(TeachflowError, OSError):
    """The system would not let a save finish."""


def write_file(path: Path, content: bytes) -> None:
    path = own_path(path)
    draft = path.parent / f"{WORKSPACE}-{os.urandom(6).hex()}"
    with saving(path):
        try:
            _write(draft, content)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Replace all of these files in the folder, or none. Its other files are left alone."""
    folder = own_folder(folder)
    workspace = folder / WORKSPACE
    new, earlier = workspace / "new", folder / EARLIER
    with saving(folder):
        for path in [earlier, *(inside(folder, name).parent for name in contents)]:
            refuse_links_out_of(folder, path)
        _tidy(folder)  # after an earlier save that was killed
        try:
            for name, content in contents.items():
                _write(new / name, content)
            earlier.mkdir(parents=True)
            # All old files go before any new one comes, so that the folder never holds a mixture.
            for name in contents:
                _put_aside(folder / name, earlier / name)
            for name in contents:
                _move(new / name, folder / name)
            os.replace(earlier, workspace / "replaced")  # from this moment, the save has happened
        finally:
            _tidy(folder)


def _put_aside(path: Path, aside: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(None, f"{quoted(path.name)} in it is a folder")
    if os.path.lexists(path):
        _move(path, aside)
    else:
        _write(aside, b"")  # an empty file notes that there was none


def _tidy(folder: Path) -> None:
    """Put back whatever an unfinished save put aside, and remove its workspace."""
    earlier = folder / EARLIER
    for aside in [path for path in earlier.rglob("*") if not path.is_dir()]:
        home = folder / aside.relative_to(earlier)
        refuse_links_out_of(folder, home.parent)
        if aside.lstat().st_size:
            _move(aside, home)
        elif home.is_file():
            home.unlink()
    if os.path.lexists(folder / WORKSPACE):
        shutil.rmtree(folder / WORKSPACE)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # or the rename could reach the disk before the bytes do


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.replace(source, target)


@contextmanager
def saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = _FIXES.get(type(error), "Choose a place that you may write to, on a disk with room.")
        refusal = SaveError(f"Cannot save to {quoted(path)}: {error.strerror or error}.", fix)
        refusal.errno = error.errno
        raise refusal from None
