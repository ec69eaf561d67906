"""Keras's folder of downloaded files: `~/.keras`, or the one that KERAS_HOME names."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from teachflow.core.errors import UsageError
from teachflow.core.source import warn
from teachflow.data.files import find
from teachflow.files.archives import extract as extract_archive
from teachflow.files.downloading import DOWNLOAD, download, has_checksum
from teachflow.files.reading import AnyPath, quoted, to_path

_SITE = "https://storage.googleapis.com/tensorflow/tf-keras-datasets"


def get_file(
    fname: Any = None,
    origin: str | None = None,
    untar: bool = False,
    md5_hash: str | None = None,
    file_hash: str | None = None,
    cache_subdir: Any = "datasets",
    hash_algorithm: str = "auto",
    extract: bool = False,
    archive_format: Any = "auto",
    cache_dir: Any = None,
    force_download: bool = False,
) -> str:
    """The path of a file in the cache, which is downloaded unless it is there.

    With `extract` or `untar`, it is the folder into which the file is unpacked. A checksum's
    length tells its algorithm, and an archive's first bytes tell its format.
    """
    if not isinstance(origin, str):
        raise UsageError("get_file needs `origin`, the address of the file.")
    name = str(fname or urlsplit(origin).path.rpartition("/")[2])
    if name in ("", "..") or PureWindowsPath(name).name != name:
        raise UsageError(
            f"{quoted(name)} cannot name a file.",
            "Pass a plain name as fname, and its folder as cache_dir.",
        )
    path = result = _home(cache_dir) / cache_subdir / name
    if extract or untar:
        if fname and "." in name:
            result = path.with_name(f"{name.partition('.')[0]}_extracted")
        else:
            path = path.with_name(f"{name}_archive")
    checksum = file_hash or md5_hash
    if force_download or not path.is_file():
        download(origin, path, checksum)
    elif checksum and not has_checksum(path, checksum):
        warn(f"{path} has another checksum. To replace it, pass force_download=True.")
    if result != path:
        extract_archive(path, result, DOWNLOAD)
    return str(result)


def cached(file: str, checksum: str, *names: AnyPath) -> Path:
    """A data set's file, under one of the names that Keras gives it. A download gets the first."""
    paths = [_home() / "datasets" / name for name in names]
    for path in paths:
        if found := find(path.parent, path.name):
            return found
    download(f"{_SITE}/{file}", paths[0], checksum)
    return paths[0]


def _home(chosen: Any = None) -> Path:
    return to_path(chosen or os.environ.get("KERAS_HOME") or "~/.keras")
