"""Learning rates that change, as Cells that are given the step."""

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor, as_float, unwrap, wrap
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.training import decays


class LearningRateSchedule(Cell):
    """Subclass it, and write `construct(global_step)`."""


def _progress(global_step: Tensor, steps: int) -> core.Tensor:
    return as_float(unwrap(global_step)) / steps


class ExponentialDecayLR(LearningRateSchedule):
    """A rate that is multiplied by `decay_rate` over each `decay_steps`."""

    def __init__(
        self, learning_rate: float, decay_rate: float, decay_steps: int, is_stair: bool = False
    ) -> None:
        super().__init__()
        self.learning_rate = non_negative("learning_rate", learning_rate)
        self.decay_rate = non_negative("decay_rate", decay_rate)
        self.decay_steps, self.is_stair = whole_number("decay_steps", decay_steps), is_stair

    def construct(self, global_step: Tensor) -> Tensor:
        progress = _progress(global_step, self.decay_steps)
        progress = ops.floor(progress) if self.is_stair else progress
        return wrap(self.learning_rate * decays.exponential(progress, self.decay_rate))


class CosineDecayLR(LearningRateSchedule):
    """A rate that falls from `max_lr` to `min_lr` along half a cosine, and stays there."""

    def __init__(self, min_lr: float, max_lr: float, decay_steps: int) -> None:
        super().__init__()
        if non_negative("min_lr", min_lr) >= non_negative("max_lr", max_lr):
            raise UsageError(f"min_lr comes first and must be below max_lr, but is {min_lr}.")
        self.min_lr, self.max_lr = min_lr, max_lr
        self.decay_steps = whole_number("decay_steps", decay_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        left = decays.cosine(ops.minimum(_progress(global_step, self.decay_steps), 1))
        return wrap(self.min_lr + (self.max_lr - self.min_lr) * left)


class WarmUpLR(LearningRateSchedule):
    """A rate that rises from 0 in a straight line, and stays at `learning_rate`."""

    def __init__(self, learning_rate: float, warmup_steps: int) -> None:
        super().__init__()
        self.learning_rate = non_negative("learning_rate", learning_rate)
        self.warmup_steps = whole_number("warmup_steps", warmup_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        return wrap(self.learning_rate * ops.minimum(_progress(global_step, self.warmup_steps), 1))


__all__ = ["CosineDecayLR", "ExponentialDecayLR", "LearningRateSchedule", "WarmUpLR"]
publish(globals())
