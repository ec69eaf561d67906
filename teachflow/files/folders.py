"""A model that is a folder of files, saved and loaded as one whole.

The folder cannot be swapped by one rename, since it may hold the user's other files too. So
`write_files` keeps what it replaces until one last rename says that all is done, and a lock keeps
other saves and loads waiting.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from teachflow.files.locking import locked
from teachflow.files.ranks import as_written, own_folder
from teachflow.files.reading import FileError, quoted
from teachflow.files.writing import UNFINISHED, saving, write_draft

_EARLIER = f"{UNFINISHED}/earlier"  # where an unfinished save keeps the files that it is replacing


def write_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """Replace all of these files, or none. `None` removes one. Other files are left alone."""
    folder = own_folder(folder)
    for name in contents:
        _check_name(folder, name)
    with saving(folder):
        Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
        with locked(folder):
            _followed(folder, _EARLIER)
            _tidy(folder)  # after an earlier save that was killed
            try:
                _replace(folder, _by_target(folder, contents))
            finally:
                _tidy(folder)


@contextmanager
def loading_from(folder: Path) -> Iterator[None]:
    """All that is read from the folder inside this block comes from one save."""
    with locked(as_written(folder), shared=True):
        yield


def locate(folder: Path, name: str) -> Path:
    """Where a model's file is. After a killed save, that is where the save put it aside."""
    folder = as_written(folder)
    _check_name(folder, name)
    earlier = _EARLIER / _followed(folder, name)
    return folder / (_followed(folder, earlier) if os.path.lexists(folder / earlier) else name)


def _check_name(folder: Path, name: str) -> None:
    """A model chooses its names, so one may be `../../x`."""
    odd = {"", ".", "..", UNFINISHED}.intersection(name.split("/")) or "\0" in name or "\\" in name
    if odd or Path(name).drive:
        raise FileError(
            f"{quoted(name)} cannot be the name of a file inside {quoted(folder)}.",
            "A model's files stay in its folder. Use a plain name, such as 'fc_0.w_0'.",
        )


def _followed(folder: Path, name: str | Path) -> Path:
    """Where the name leads through links, from the folder. A stranger's may lead anywhere."""
    target, home = Path(os.path.realpath(folder / name)), os.path.realpath(folder)
    if not target.is_relative_to(home):
        raise FileError(
            f"{quoted(folder / name)} is a link that leads out of the model's folder.",
            "If you trust it, put a copy of the file in its place.",
        )
    return target.relative_to(home)


def _by_target(folder: Path, contents: Mapping[str, bytes | None]) -> dict[Path, bytes | None]:
    targets: dict[Path, bytes | None] = {}
    for name, content in contents.items():
        if targets.setdefault(_followed(folder, name), content) != content:
            raise FileError(
                f"Through a link, {quoted(folder / name)} is also the file of another value.",
                "Remove the link, or save to another folder.",
            )
    return targets


def _replace(folder: Path, contents: Mapping[Path, bytes | None]) -> None:
    new, earlier = folder / UNFINISHED / "new", folder / _EARLIER
    written = {name: content for name, content in contents.items() if content is not None}
    for name, content in written.items():
        write_draft(new / name, content, folder / name)
    earlier.mkdir(parents=True)
    # All old files go before any new one comes, so that the folder never holds a mixture.
    for name in contents:
        if os.path.lexists(folder / name):
            _move(folder / name, earlier / name)
        else:
            write_draft(earlier / name, b"", folder / name)  # empty means there was none
    for name in written:
        _move(new / name, folder / name)
    os.replace(earlier, earlier.with_name("replaced"))  # from this moment, the save has happened


def _tidy(folder: Path) -> None:
    """Put back whatever an unfinished save put aside, and remove its workspace."""
    earlier = folder / _EARLIER
    names = [path.relative_to(earlier) for path in earlier.rglob("*") if not path.is_dir()]
    for name in names:  # the new files go first, again so that there is never a mixture
        _followed(folder, name.parent)
        if (folder / name).is_file():
            (folder / name).unlink()
    for name in names:
        if (earlier / name).lstat().st_size:
            _move(earlier / name, folder / name)
    if os.path.lexists(folder / UNFINISHED):
        shutil.rmtree(folder / UNFINISHED)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.replace(source, target)
