"""`keras.optimizers.schedules`: a learning rate that is computed from the number of steps."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import operation
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_family
from teachflow.dialects.tensorflow.keras._tensors import floats, floatx
from teachflow.training import decays


class LearningRateSchedule(Configurable):
    """The base of your own, which has `__call__(self, step)`."""

    name: str = "schedule"

    def __call__(self, step: Any) -> Any:
        return operation(lambda: self._rate(floats(step, floatx())), "learning_rate")()

    def _rate(self, step: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} needs a __call__(step) method.")


class ExponentialDecay(LearningRateSchedule):
    initial_learning_rate: float
    decay_steps: int
    decay_rate: float
    staircase: bool = False
    _curve = staticmethod(decays.exponential)

    def _rate(self, step: Tensor) -> Tensor:
        progress = step / self.decay_steps
        factor = self._curve(ops.floor(progress) if self.staircase else progress, self.decay_rate)
        return self.initial_learning_rate * factor


class InverseTimeDecay(ExponentialDecay):
    _curve = staticmethod(decays.inverse_time)


class PolynomialDecay(LearningRateSchedule):
    initial_learning_rate: float
    decay_steps: int
    end_learning_rate: float = 0.0001
    power: float = 1.0
    cycle: bool = False

    def _rate(self, step: Tensor) -> Tensor:
        progress, end = step / self.decay_steps, self.end_learning_rate
        progress = progress / ops.maximum(ops.ceil(progress), 1) if self.cycle else progress
        return (self.initial_learning_rate - end) * decays.polynomial(progress, self.power) + end


class CosineDecay(LearningRateSchedule):
    initial_learning_rate: float
    decay_steps: int
    alpha: float = 0.0
    name: str = "schedule"
    warmup_target: float | None = None
    warmup_steps: int = 0

    def _rate(self, step: Tensor) -> Tensor:
        start, warmup = self.initial_learning_rate, self.warmup_steps
        peak = start if self.warmup_target is None else self.warmup_target
        wave = decays.cosine(ops.minimum((step - warmup) / self.decay_steps, 1))
        rising = start + (peak - start) * step / max(warmup, 1)
        return ops.where(step < warmup, rising, peak * ((1 - self.alpha) * wave + self.alpha))


class PiecewiseConstantDecay(LearningRateSchedule):
    boundaries: list[int]
    values: list[float]

    def _set_up(self) -> None:
        if len(self.values) != len(self.boundaries) + 1:
            raise UsageError("There must be one more of the values than of the boundaries.")

    def _rate(self, step: Tensor) -> Tensor:
        rates = decays.piecewise(step, [edge + 1 for edge in self.boundaries], self.values)
        return rates if step.ndim else rates[0]


publish_family(globals())
