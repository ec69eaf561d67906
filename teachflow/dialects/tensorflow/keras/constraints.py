"""`keras.constraints`: what an optimizer does to a weight after each update."""

from typing import Any

from teachflow import ops
from teachflow.dialects.tensorflow._norms import clip_by_norm, norm
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_family
from teachflow.dialects.tensorflow.keras._tensors import EPSILON


class Constraint(Configurable):
    """The base of your own, which has `__call__(self, w)`."""


class MaxNorm(Constraint):
    max_value: float = 2
    axis: Any = 0

    def __call__(self, w: Any) -> Any:
        return clip_by_norm(w, self.max_value, self.axis)


class UnitNorm(Constraint):
    axis: Any = 0

    def __call__(self, w: Any) -> Any:
        return w / (EPSILON + norm(w, axis=self.axis, keepdims=True))


class NonNeg(Constraint):
    def __call__(self, w: Any) -> Any:
        return ops.relu(w)


max_norm, unit_norm, non_neg = MaxNorm, UnitNorm, NonNeg

publish_family(globals())
