"""The ways in which many rows, or pixels, become one: `pooling_type=Max()`."""

from teachflow.dialects.paddle._names import publish

__all__ = ["Avg", "CudnnAvg", "CudnnMax", "Max", "SquareRootN", "Sum"]


class Pooling:
    kind: str  # as `ops.sequence_pool` calls it


class Max(Pooling):
    """The largest in each column."""

    kind = "max"


class Avg(Pooling):
    """The mean of each column."""

    kind = "average"


class Sum(Pooling):
    """The total of each column."""

    kind = "sum"


class SquareRootN(Pooling):
    """The total, divided by the root of the number of rows."""

    kind = "sqrt"


CudnnMax, CudnnAvg = Max, Avg
publish(globals())
