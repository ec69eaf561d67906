"""When does a trainer call the event handler? At these moments, in this order. Ids count from 0."""

from dataclasses import dataclass

from teachflow.dialects.paddle._names import publish

__all__ = [
    "BeginIteration", "BeginPass", "EndForwardBackward", "EndIteration", "EndPass", "TestResult",
]  # fmt: skip


@dataclass
class BeginPass:
    """A pass over all the data is about to start."""

    pass_id: int


@dataclass
class BeginIteration:
    """A batch is about to be trained on."""

    pass_id: int
    batch_id: int


@dataclass
class EndForwardBackward:
    """The gradients are known, and the parameters have not moved yet."""

    pass_id: int
    batch_id: int


@dataclass
class EndIteration:
    """The parameters have moved. The cost and the metrics are this batch's, from before that."""

    pass_id: int
    batch_id: int
    cost: float  # for each sample, so for a whole sentence and not for a word
    metrics: dict[str, float]


@dataclass
class EndPass:
    """The metrics cover the whole pass."""

    pass_id: int
    metrics: dict[str, float]


@dataclass
class TestResult:
    """What `trainer.test` returns."""

    cost: float
    metrics: dict[str, float]


publish(globals())
