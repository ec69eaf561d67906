"""The iterators of a dataset, which give lists or dicts of tensors, an epoch for each `for`."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from teachflow.core.arguments import flag, whole_number
from teachflow.data.pipeline import Stage
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._rows import Row


class DictIterator:
    def __init__(self, stage: Stage, num_epochs: int, output_numpy: bool) -> None:
        self._stage, self._as_numpy = stage, flag("output_numpy", output_numpy)
        self._epochs, self._begun = whole_number("num_epochs", num_epochs, least=-1), 0
        self._pass: Iterator[Row] | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._pass is None:
            if self._begun == self._epochs:
                raise DatasetError(
                    f"This iterator has given all of its {self._epochs} epoch(s).",
                    "Make a new iterator, or raise num_epochs.",
                )
            self._pass, self._begun = iter(self._stage), self._begun + 1
        try:
            return self._handed_over(next(self._pass))
        except BaseException:  # the pass is over, whether it ended or failed
            self._pass = None
            raise

    def _handed_over(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._handed_over(part) for key, part in value.items()}
        array = np.array(value)
        return array if self._as_numpy or array.dtype.kind not in "biuf" else Tensor(array)


class TupleIterator(DictIterator):
    def __next__(self) -> Any:
        return list(super().__next__().values())
