"""Runs `map`'s list of transforms, each as a stage, so that the view shows what each one did."""

from collections.abc import Callable
from functools import partial
from typing import Any

from teachflow.data.pipeline import Stage, function_name
from teachflow.data.stages import Map
from teachflow.dialects.mindspore.dataset import _checks, _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._rows import Row

Step = Callable[..., Any]


def steps_of(name: str, operations: Any) -> list[Step]:
    """The single transforms in one transform, a list of them, or a Compose."""
    if isinstance(operations, list | tuple):
        if not operations:
            raise DatasetError(f"{name} was given an empty list.", "Give at least one transform.")
        return [step for operation in operations for step in steps_of(name, operation)]
    return list(getattr(_checks.function(name, operations), "_steps", [operations]))


class Mapping:
    """Which columns go in, and where the results land."""

    def __init__(self, columns: list[str], inputs: list[str], output_columns: Any) -> None:
        outputs = _checks.names("output_columns", output_columns or inputs)
        self.inputs, self.outputs = inputs, outputs
        if len(inputs) == len(outputs):
            self.columns = [dict(zip(inputs, outputs)).get(name, name) for name in columns]
        else:
            self.columns = [*outputs, *(name for name in columns if name not in inputs)]
        _checks.names("The list of columns after map", self.columns)

    def stages(self, steps: list[Step], stage: Stage) -> Stage:
        for number, step in enumerate(steps, 1):
            function = partial(self._last if number == len(steps) else self._midway, step)
            stage = Map(stage, function).titled(f"map({function_name(step)})").running(step)
        return stage

    def _results(self, step: Step, row: Row) -> tuple[Any, ...]:
        first = row[self.inputs[0]]
        return _rows.call(step, first if type(first) is tuple else [row[n] for n in self.inputs])

    def _midway(self, step: Step, row: Row) -> Row:
        """If the number of values changes, they wait as a tuple in the first input's column."""
        results = self._results(step, row)
        if len(results) == len(self.inputs):
            return row | dict(zip(self.inputs, results))
        return row | {self.inputs[0]: results}

    def _last(self, step: Step, row: Row) -> Row:
        made = _rows.named(self._results(step, row), self.outputs, "It", "output_columns")
        return {name: made[name] if name in made else row[name] for name in self.columns}
