"""Turns the fields of a CSV record into the dtypes, and the defaults, of its columns."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.tensor import Spec
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import DType
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow.dialects.tensorflow.strings import number
from teachflow_kernels import text
from teachflow_kernels.arrays import TEXT, Array


class Columns:
    """A default is a value, or a list of one. A dtype or an empty list makes a field required."""

    def __init__(
        self, defaults: Sequence[Any], delimiter: str, quoted: bool, missing: str, chosen: Any
    ) -> None:
        given = [unwrap([], x) if isinstance(x, DType) else unwrap(x) for x in defaults]
        self.specs = [Spec((), x.dtype) for x in given]
        self._defaults = [np.ravel(np.array(wrap(x).numpy(), object)).tolist() for x in given]
        self._chosen = None if chosen is None else [int(column) for column in chosen]
        if self._chosen is not None and len(self._chosen) != len(given):
            raise UsageError("select_cols and record_defaults must have the same length.")
        self._missing = (b"", missing.encode())
        self._delimiter, self._quoting = delimiter, csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE

    def records(self, lines: Iterable[bytes], skip: int = 0) -> Iterator[tuple[Array, ...]]:
        # Latin-1 turns any bytes into text and back again.
        texts = (line.decode("latin1") for line in lines)
        reader = csv.reader(texts, delimiter=self._delimiter, quoting=self._quoting, strict=True)  # type: ignore[arg-type]
        try:
            for count, fields in enumerate(reader):
                if count >= skip and (fields or len(self.specs) == 1):  # not an empty line
                    yield self._values([field.encode("latin1") for field in fields or [""]])
        except (csv.Error, InvalidArgumentError) as error:
            raise InvalidArgumentError(
                f"Line {reader.line_num} of the CSV: {getattr(error, 'problem', error)}",
                "Skip any heading, and check field_delim and record_defaults.",
            ) from None

    def record(self, line: bytes) -> tuple[Array, ...]:
        return next(self.records([line]), None) or self._values([b""])

    def _values(self, fields: list[bytes]) -> tuple[Array, ...]:
        if self._chosen is not None:
            fields = [fields[column] for column in self._chosen if 0 <= column < len(fields)]
        if len(fields) != len(self.specs):
            raise InvalidArgumentError(f"it has {len(fields)} fields, not {len(self.specs)}.")
        values = []
        for column, (field, default, spec) in enumerate(zip(fields, self._defaults, self.specs)):
            if field in self._missing and not default:
                raise InvalidArgumentError(f"field {column} is empty, and has no default.")
            if spec.dtype == TEXT:
                values.append(text.pack(default[0] if field in self._missing else field))
            else:
                value = default[0] if field in self._missing else number(field, spec.dtype)
                values.append(np.array(value, spec.dtype))
        return tuple(values)
