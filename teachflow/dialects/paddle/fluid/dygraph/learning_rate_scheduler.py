"""The schedules of `layers` under their dygraph names, with a first step and a size of step."""

import inspect
from collections.abc import Callable
from typing import Any

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid.layers import schedules
from teachflow.dialects.paddle.fluid.layers.schedules import LearningRateDecay
from teachflow.dialects.surface import strict

__all__ = [
    "CosineDecay", "ExponentialDecay", "InverseTimeDecay", "LearningRateDecay", "NaturalExpDecay",
    "NoamDecay", "PiecewiseDecay", "PolynomialDecay",
]  # fmt: skip


def _counting(layer: Callable[..., Any]) -> Callable[..., LearningRateDecay]:
    own, made = len(inspect.signature(layer).parameters), strict(layer, layer.__name__)

    def schedule(*args: Any, **settings: Any) -> LearningRateDecay:
        """The arguments of its twin in `layers`, and then `begin`, `step` and `dtype`."""
        counting = {key: settings.pop(key) for key in ("begin", "step", "dtype") if key in settings}
        with _program.switched(dygraph=True):
            decay: LearningRateDecay = made(*args[:own], **settings)
        LearningRateDecay.__init__(decay, *args[own:], **counting)
        return decay

    return schedule


CosineDecay = _counting(schedules.cosine_decay)
ExponentialDecay = _counting(schedules.exponential_decay)
InverseTimeDecay = _counting(schedules.inverse_time_decay)
NaturalExpDecay = _counting(schedules.natural_exp_decay)
PiecewiseDecay = _counting(schedules.piecewise_decay)
PolynomialDecay = _counting(schedules.polynomial_decay)


def NoamDecay(
    d_model: float, warmup_steps: int, begin: int = 1, step: int = 1, dtype: Any = "float32",
    learning_rate: float = 1.0,
) -> LearningRateDecay:  # fmt: skip
    return _counting(schedules.noam_decay)(d_model, warmup_steps, learning_rate, begin, step, dtype)


publish(globals())
