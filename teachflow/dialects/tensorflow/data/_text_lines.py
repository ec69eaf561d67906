"""TextLineDataset, which reads a line at a time, as bytes without the line's end."""

import gzip
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.data.pipeline import Stage
from teachflow.data.stages import Source
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.data._arguments import check_hint
from teachflow.dialects.tensorflow.data._dataset import Dataset
from teachflow.dialects.tensorflow.data._recipe import Recipe
from teachflow.dialects.tensorflow.dtypes import as_dtype, string
from teachflow.dialects.tensorflow.errors import DataLossError, NotFoundError
from teachflow.files.reading import Limit
from teachflow_kernels import text
from teachflow_kernels.arrays import Array

_LINE = Limit(100 * 10**6, "one line")


class TextLineDataset(Dataset):
    """The lines of one file or of several, which are read only as they are needed."""

    def __init__(
        self,
        filenames: Any,
        compression_type: str | None = None,
        buffer_size: int | None = None,
        num_parallel_reads: int | None = None,
        name: str | None = None,
    ) -> None:
        check_hint(buffer_size, "buffer_size", least=0)
        if compression_type not in (None, "", "GZIP") or num_parallel_reads not in (None, 1):
            raise UsageError(
                "teachflow's TextLineDataset reads one plain or GZIP file at a time.",
                "Leave out num_parallel_reads, and any other compression_type.",
            )
        names = filenames._recipe if isinstance(filenames, Dataset) else unwrap(_paths(filenames))
        if as_dtype(getattr(names.spec, "dtype", bool)) != string:
            raise WrongTypeError("TextLineDataset needs a file's name, or a list of names.")

        def build(given: Stage | Array) -> Stage:
            groups = given if isinstance(given, Stage) else [given]
            return Source("TextLineDataset", lambda: _lines(groups, bool(compression_type)))

        super().__init__(Recipe(TensorSpec([], string), build, names))


def _paths(names: Any) -> Any:
    if isinstance(names, list | tuple):
        return [_paths(name) for name in names]
    return os.fspath(names) if isinstance(names, os.PathLike) else names


def _lines(groups: Any, zipped: bool) -> Iterator[Array]:
    for path in (os.fsdecode(name) for group in groups for name in text.unpack(group).flat):
        try:
            with (gzip.open if zipped else open)(path, "rb") as file:
                while line := file.readline(_LINE.size + 1):
                    _LINE.check(Path(path), len(line))
                    yield text.pack(line.rstrip(b"\n").replace(b"\r", b""))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise DataLossError(
                f"{path!r} is not a whole GZIP file.", "For plain text, leave out compression_type."
            ) from None
        except OSError as error:
            raise NotFoundError(
                f"TextLineDataset cannot read {path!r}: {error.strerror}.",
                f"A name is looked for from the folder {os.getcwd()!r}.",
            ) from None


TextLineDataset.__name__ = "TextLineDatasetV2"  # as TensorFlow prints it

__all__ = ["TextLineDataset"]
publish(globals())
