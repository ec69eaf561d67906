"""The datasets that read files, a line or a record at a time."""

import gzip
import os
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.data.pipeline import Stage
from teachflow.data.stages import Source
from teachflow.dialects.tensorflow._csv import Columns
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.data._arguments import check_hint, paths
from teachflow.dialects.tensorflow.data._dataset import Dataset
from teachflow.dialects.tensorflow.data._recipe import Recipe
from teachflow.dialects.tensorflow.dtypes import as_dtype, string
from teachflow.dialects.tensorflow.errors import DataLossError, NotFoundError
from teachflow.files.reading import Limit
from teachflow.files.records import read_records
from teachflow_kernels import text
from teachflow_kernels.arrays import Array

_LINE = Limit(100 * 10**6, "one line")
Read = Callable[[IO[bytes]], Iterator[Any]]  # the elements of one open file


class _OfStrings(Dataset):
    _title: str
    _read: Read

    def __init__(
        self,
        filenames: Any,
        compression_type: str | None = None,
        buffer_size: int | None = None,
        num_parallel_reads: int | None = None,
        name: str | None = None,
    ) -> None:
        check_hint(buffer_size, "buffer_size", least=0)
        if num_parallel_reads not in (None, 1):
            raise UsageError("teachflow reads one file at a time.", "Leave out num_parallel_reads.")
        spec = TensorSpec([], string)
        super().__init__(_recipe(self._title, filenames, compression_type, spec, type(self)._read))


class TextLineDataset(_OfStrings):
    """The lines of one file or of several, without their ends."""

    _title = "TextLineDataset"

    @staticmethod
    def _read(file: IO[bytes]) -> Iterator[Array]:
        return (text.pack(line.rstrip(b"\n").replace(b"\r", b"")) for line in _lines(file))


class TFRecordDataset(_OfStrings):
    """The records of one file or of several."""

    _title = "TFRecordDataset"

    @staticmethod
    def _read(file: IO[bytes]) -> Iterator[Array]:
        try:
            yield from map(text.pack, read_records(file))
        except ValueError as error:
            raise DataLossError(f"{file.name!r} is no whole TFRecord file: {error}.") from None


class CsvDataset(Dataset):
    """A tuple for each record, with a value for each column."""

    def __init__(
        self,
        filenames: Any,
        record_defaults: Any,
        compression_type: str | None = None,
        buffer_size: int | None = None,
        header: bool = False,
        field_delim: str = ",",
        use_quote_delim: bool = True,
        na_value: str = "",
        select_cols: Any = None,
    ) -> None:
        columns = Columns(record_defaults, field_delim, use_quote_delim, na_value, select_cols)

        def read(file: IO[bytes]) -> Iterator[Any]:
            lines = (line.removeprefix(BOM_UTF8) for line in _lines(file))
            return columns.records(lines, skip=int(header))

        spec = tuple(TensorSpec([], column.dtype) for column in columns.specs)
        super().__init__(_recipe("CsvDataset", filenames, compression_type, spec, read))


def _recipe(title: str, filenames: Any, compression: str | None, spec: Any, read: Read) -> Recipe:
    if compression not in (None, "", "GZIP"):
        raise UsageError(f"{title} reads plain or GZIP files.", "Leave out compression_type.")
    names = filenames._recipe if isinstance(filenames, Dataset) else unwrap(paths(filenames))
    if as_dtype(getattr(names.spec, "dtype", bool)) != string:
        raise WrongTypeError(f"{title} needs a file's name, or a list of names.")

    def elements(groups: Any) -> Iterator[Any]:
        for path in (os.fsdecode(name) for group in groups for name in text.unpack(group).flat):
            try:
                with (gzip.open if compression else open)(path, "rb") as file:
                    yield from read(file)  # type: ignore[arg-type]
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise DataLossError(
                    f"{path!r} is not a whole GZIP file.",
                    "For a plain one, leave out compression_type.",
                ) from None
            except OSError as error:
                raise NotFoundError(
                    f"{title} cannot read {path!r}: {error.strerror}.",
                    f"A name is looked for from the folder {os.getcwd()!r}.",
                ) from None

    def build(given: Stage | Array) -> Stage:
        return Source(title, lambda: elements(given if isinstance(given, Stage) else [given]))

    return Recipe(spec, build, names)


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    while line := file.readline(_LINE.size + 1):
        _LINE.check(Path(file.name), len(line))
        yield line


__all__ = ["CsvDataset", "TFRecordDataset", "TextLineDataset"]
publish(globals())
for _kind in (CsvDataset, TFRecordDataset, TextLineDataset):
    _kind.__name__ += "V2"  # as TensorFlow prints it
