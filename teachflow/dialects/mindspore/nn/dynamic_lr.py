"""Learning rates that change, as a list with one for each step."""

from collections.abc import Sequence
from functools import cache

from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.training import schedules
from teachflow.training.rates import Schedule


def piecewise_constant_lr(milestone: Sequence[int], learning_rates: Sequence[float]) -> list[float]:
    """`learning_rates[i]` for each step up to `milestone[i]`."""
    ends = [whole_number("A milestone", end) for end in milestone]
    if len(ends) != len(learning_rates) or ends != sorted(set(ends)):
        raise UsageError("There must be one milestone for each rate, in rising order.")
    spans = zip(learning_rates, [0, *ends], ends)
    return [non_negative("A rate", rate) for rate, start, end in spans for _ in range(start, end)]


def exponential_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """A rate that is multiplied by `decay_rate` over each `decay_epoch` epochs."""
    falling = schedules.step_decay if is_stair else schedules.exponential
    epochs = whole_number("decay_epoch", decay_epoch)
    schedule = falling(learning_rate, non_negative("decay_rate", decay_rate), epochs)
    return _by_epoch(schedule, total_step, step_per_epoch)


def cosine_decay_lr(
    min_lr: float, max_lr: float, total_step: int, step_per_epoch: int, decay_epoch: int
) -> list[float]:
    """A rate that falls from `max_lr` to `min_lr` along half a cosine, in `decay_epoch` epochs."""
    if non_negative("min_lr", min_lr) >= non_negative("max_lr", max_lr):
        raise UsageError(f"min_lr comes first and must be below max_lr, but is {min_lr}.")
    schedule = schedules.cosine(max_lr, whole_number("decay_epoch", decay_epoch), min_lr)
    return _by_epoch(schedule, total_step, step_per_epoch)


def _by_epoch(schedule: Schedule, total_step: int, step_per_epoch: int) -> list[float]:
    rate, size = cache(schedule), whole_number("step_per_epoch", step_per_epoch)
    return [rate(step // size) for step in range(whole_number("total_step", total_step))]


__all__ = ["cosine_decay_lr", "exponential_decay_lr", "piecewise_constant_lr"]
publish(globals())
