"""`tf.io`: reads files, and decodes pictures, CSV lines and TFRecords."""

import os
from typing import Any, Self

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.tensorflow._csv import Columns
from teachflow.dialects.tensorflow._decoding import decode_image, decode_jpeg, decode_png
from teachflow.dialects.tensorflow._examples import FixedLenFeature, parse_single_example
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._tensor import operation
from teachflow.dialects.tensorflow.errors import NotFoundError
from teachflow.dialects.tensorflow.strings import from_string, strings_of
from teachflow.files import reading, records
from teachflow.files.ranks import own_path
from teachflow.files.writing import saving, write_file
from teachflow.ops.taps import call_python
from teachflow_kernels import text
from teachflow_kernels.arrays import TEXT, Array


@operation
def read_file(filename: Any) -> Tensor:
    """All the bytes of a file, as one string."""

    def content(name: bytes) -> list[Array]:
        try:
            return [text.pack(reading.read_file(reading.to_path(os.fsdecode(name)), reading.DATA))]
        except reading.FileError as error:
            raise NotFoundError(error.problem, error.fix) from None

    name = os.fspath(filename) if isinstance(filename, os.PathLike) else filename
    return from_string(content, name, [Spec((), TEXT)], "read_file")[0]


@operation
def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """A tensor for each column, in the shape of `records`."""
    columns = Columns(record_defaults, field_delim, use_quote_delim, na_value, select_cols)
    lines = strings_of(records)

    def parse(array: Array) -> list[Array]:
        rows = [columns.record(line) for line in text.unpack(array).flat]
        return [
            np.array([row[n] for row in rows], spec.dtype).reshape(array.shape)
            for n, spec in enumerate(columns.specs)
        ]

    specs = [Spec(lines.shape, spec.dtype) for spec in columns.specs]
    return call_python(parse, [lines], specs, "decode_csv")


class TFRecordWriter:
    """Appends records to a new file. An earlier one of that name is emptied at once."""

    def __init__(self, path: Any) -> None:
        self._path = reading.to_path(path).absolute()
        write_file(self._path, b"")

    def write(self, record: bytes) -> None:
        if not isinstance(record, bytes):
            raise WrongTypeError("A record is bytes.", "Pass example.SerializeToString().")
        with saving(self._path), own_path(self._path).open("ab") as file:
            file.write(records.framed(record))

    def close(self) -> None:
        """Each record is in the file already."""

    flush = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


__all__ = [
    "FixedLenFeature", "TFRecordWriter", "decode_csv", "decode_image", "decode_jpeg", "decode_png",
    "parse_single_example", "read_file",
]  # fmt: skip
publish(globals())
