"""Finds a data set's files, and downloads those that are missing.

It looks in the folder that the environment variable TEACHFLOW_DATA_HOME names, then in `DATA_HOME`,
which a program may set. Files may lie in it directly, or in a subfolder such as `mnist`.
"""

import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from teachflow.core.errors import UsageError
from teachflow.data.files import find
from teachflow.dialects.paddle._names import publish
from teachflow.files import downloading
from teachflow.files.reading import quoted, to_path

__all__ = ["DATA_HOME", "download"]

DATA_HOME = os.path.expanduser("~/.cache/paddle/dataset")


def download(url: str, module_name: str, md5sum: str | None, save_name: str | None = None) -> str:
    """The path of this file in the cache, to which it is downloaded unless it is there."""
    name = save_name or url.rpartition("/")[2]
    if name in ("", "..") or PureWindowsPath(name).name != name:
        raise UsageError(f"{quoted(name)} cannot name a file.", "Pass a plain name as save_name.")
    path = _homes()[0] / module_name / name
    if not path.is_file():
        downloading.download(url, path, md5sum)
    return str(path)


def cached(module: str, checksums: Mapping[str, str], instead: str = "") -> list[Path]:
    """The files at these addresses, all in one folder. `instead` is a bundled alternative."""
    for folder in (folder for home in _homes() for folder in (home / module, home)):
        paths = [path for url in checksums if (path := _found(folder, url))]
        if len(paths) == len(checksums):
            return paths
    folder = _homes()[0] / module
    otherwise = instead and f"Or use another data set, which comes with teachflow: {instead}."
    for url, checksum in checksums.items():
        if not _found(folder, url):
            downloading.download(url, folder / url.rpartition("/")[2], checksum, otherwise)
    return [path for url in checksums if (path := _found(folder, url))]


def _homes() -> list[Path]:
    return [to_path(home) for home in (os.environ.get("TEACHFLOW_DATA_HOME"), DATA_HOME) if home]


def _found(folder: Path, url: str) -> Path | None:
    """Paddle keeps the name `imdb%2FaclImdb_v1.tar.gz`, and a person `aclImdb_v1.tar.gz`."""
    return find(folder, url.rpartition("/")[2]) or find(folder, unquote(url).rpartition("/")[2])


publish(globals())
