"""What the datasets on disk share: a folder, and errors that say what belongs in it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.arguments import brief, flag, whole_number
from teachflow.core.errors import WrongTypeError
from teachflow.data.pictures import decode_file, listed
from teachflow.dialects.mindspore.dataset._sources import SourceDataset
from teachflow.dialects.surface import refuse_unless_default
from teachflow.files.reading import PICTURE, FileError, quoted, read_file, to_path


@contextmanager
def expecting(layout: str) -> Iterator[None]:
    """Add the layout to whatever goes wrong with a file."""
    try:
        yield
    except FileError as error:
        error.fix = f"{error.fix} {layout}".strip()
        raise


class FileBytes(np.ndarray[Any, Any]):
    """An undecoded picture that knows where it came from, so that Decode can name a bad one."""

    path: Path | None = None
    layout = ""


class FolderDataset(SourceDataset):
    _holds: str

    @property
    def _layout(self) -> str:
        return f"The folder of {type(self).__name__} holds {self._holds}."

    @contextmanager
    def _opening(self, dataset_dir: Any, decode: bool, **unsupported: Any) -> Iterator[Path]:
        self._decode = flag("decode", decode)
        given = {name: (value or None, None) for name, value in unsupported.items()}
        refuse_unless_default(type(self).__name__, **given)
        folder = to_path(dataset_dir)
        with expecting(self._layout):
            if not folder.is_dir():
                raise FileError(
                    f"There is no folder {quoted(folder)}.",
                    f"Nothing is downloaded, and a relative path starts from {quoted(Path.cwd())}.",
                )
            yield folder.absolute()  # pictures are read later, perhaps after a change of folder

    def _picture(self, path: Path) -> Any:
        with expecting(self._layout):
            if self._decode:
                return decode_file(path)
            data = np.frombuffer(read_file(path, PICTURE), np.uint8).view(FileBytes)
        data.path, data.layout = path, self._layout
        return data

    def _listed(self, folder: Path, name: str) -> Any:
        """The picture that a list or an annotation names."""
        with expecting(self._layout):
            path = listed(folder, name)
        return self._picture(path)


def class_ids(class_indexing: Any, names: Iterable[str]) -> dict[str, int]:
    """The user's choice of classes and their numbers, or else all of them in the order of names."""
    if not class_indexing:
        return {name: number for number, name in enumerate(sorted(names))}
    if not isinstance(class_indexing, dict) or not all(isinstance(n, str) for n in class_indexing):
        raise WrongTypeError(
            f"class_indexing is {brief(class_indexing)}.",
            "Give a dict from names to numbers: {'cat': 0, 'dog': 1}.",
        )
    return {name: whole_number("A class's number", n, 0) for name, n in class_indexing.items()}
