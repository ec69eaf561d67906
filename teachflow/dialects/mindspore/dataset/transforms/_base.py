"""What is a transform? A function of arrays, which `map` calls for each row, or a user at once."""

from typing import Any

from teachflow.dialects.mindspore.dataset import _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError


class Transform:
    def __call__(self, *values: Any) -> Any:
        if len(values) != 1:
            raise DatasetError(
                f"{type(self).__name__} takes one column, but got {len(values)}.",
                "Name just one in input_columns.",
            )
        return self._apply(_rows.to_array(values[0]))

    def _apply(self, array: Any) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"
