"""Reading and writing HDF5 through h5py, in memory.

An HDF5 file can point into other files, and can ask for plug-ins. Neither is followed here.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachflow.extras import import_extra

MARK = b"\x89HDF\r\n\x1a\n"


@contextmanager
def opened(buffer: io.BytesIO, mode: str = "r") -> Iterator[Any]:
    h5py = import_extra("h5py", "hdf5", "A Keras file")
    with h5py.File(buffer, mode) as file:
        yield file


def member(group: Any, path: str) -> Any:
    """What lies at this path, or None."""
    for name in filter(None, path.split("/")):
        if not hasattr(group, "keys") or not group.id.links.exists(name.encode()):
            return None
        if type(group.get(name, getlink=True)).__name__ != "HardLink":
            raise ValueError(f"{name!r:.60} is a link to somewhere else")
        group = group[name]
    return group


def shape_at(group: Any, path: str) -> tuple[int, ...]:
    return tuple(_data_set(group, path).shape)


def array_at(group: Any, path: str) -> Any:
    """Memory is allocated only for numbers that are known to be in the file."""
    return np.asarray(_data_set(group, path)[()])


def _data_set(group: Any, path: str) -> Any:
    found = member(group, path)
    if not hasattr(found, "dtype") or found.dtype.kind not in "biuf":
        raise ValueError(f"it has no array of numbers at {path!r:.60}")
    if found.is_virtual or found.external or found.id.get_create_plist().get_nfilters():
        raise ValueError(f"{path!r:.60} is compressed, or is kept in another file")
    if found.nbytes > min(found.id.get_storage_size(), found.file.id.get_filesize()):
        raise ValueError(f"{path!r:.60} claims more than it holds")
    return found
