"""The events that a trainer gives its handler, in order. Ids count from 0."""

from dataclasses import dataclass
from typing import Any

from teachflow.core.errors import UnsupportedName
from teachflow.dialects.paddle._names import publish

__all__ = [
    "BeginIteration", "BeginPass", "EndForwardBackward", "EndIteration", "EndPass", "TestResult",
]  # fmt: skip


class _Event:
    def __getattr__(self, name: str) -> Any:
        fixes = {
            "cost": "Check first: if isinstance(event, paddle.event.EndIteration).",
            "gm": "teachflow has no gradient machine. Use parameters.get and parameters.get_grad.",
        }
        raise UnsupportedName(
            f"{type(self).__name__} has no {name!r}.",
            fixes.get(name, f"It has {', '.join(vars(self))}."),
        )


@dataclass
class BeginPass(_Event):
    """A pass over all the data is about to start."""

    pass_id: int


@dataclass
class BeginIteration(_Event):
    """A batch is about to be trained on."""

    pass_id: int
    batch_id: int


@dataclass
class EndForwardBackward(_Event):
    """The gradients are known, and the parameters have not moved yet."""

    pass_id: int
    batch_id: int


@dataclass
class EndIteration(_Event):
    """The parameters have moved. The cost and the metrics are this batch's, from before that."""

    pass_id: int
    batch_id: int
    cost: float  # for each sample, so for a whole sentence and not for a word
    metrics: dict[str, float]


@dataclass
class EndPass(_Event):
    """The metrics cover the whole pass."""

    pass_id: int
    metrics: dict[str, float]


@dataclass
class TestResult(_Event):
    """What `trainer.test` returns."""

    cost: float
    metrics: dict[str, float]


publish(globals())
