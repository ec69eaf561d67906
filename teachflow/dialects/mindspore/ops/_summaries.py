"""The summary operators, whose values wait here for the next `record` for TensorBoard."""

from typing import Any

from teachflow import ops
from teachflow.dialects.mindspore._tensor import unwrap
from teachflow.dialects.mindspore.ops.primitive import primitive
from teachflow.files.tensorboard import Kind, check_summary
from teachflow_kernels.arrays import Array

waiting: dict[tuple[Kind, str], Array] = {}  # only the latest of each name, so it cannot pile up


def _summary(kind: Kind) -> Any:
    def keep(name: str, value: Any) -> None:
        """Keep the value for the next record, on every run of a graph too."""
        x = unwrap(value)
        check_summary(kind, name, x.shape)
        ops.tap(x, lambda array: waiting.update({(kind, name): array}))

    return primitive(f"{kind.title()}Summary", keep)


ScalarSummary = _summary("scalar")
HistogramSummary = _summary("histogram")
ImageSummary = _summary("image")

__all__ = ["HistogramSummary", "ImageSummary", "ScalarSummary"]
