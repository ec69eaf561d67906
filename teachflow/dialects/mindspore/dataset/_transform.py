"""The base of the transforms: functions of arrays, which `map` calls for each row."""

from typing import Any

from teachflow.dialects.mindspore._names import missing_attribute
from teachflow.dialects.mindspore.dataset import _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError


class Transform:
    def __call__(self, *values: Any) -> Any:
        return self._apply(_rows.to_array(self._only(values)))

    def _apply(self, array: Any, /) -> Any:
        raise NotImplementedError

    def _only(self, values: tuple[Any, ...]) -> Any:
        if len(values) != 1:
            raise DatasetError(
                f"{type(self).__name__} takes one column, but got {len(values)}.",
                'Name just one, as in input_columns="image".',
            )
        return values[0]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, name)
