"""`keras.constraints`: what an optimizer does to a weight after each update."""

from typing import Any

from teachflow import ops
from teachflow.dialects.tensorflow._norms import clip_by_norm
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_family


class Constraint(Configurable):
    """The base of your own, which has `__call__(self, w)`."""


class MaxNorm(Constraint):
    max_value: float = 2
    axis: Any = 0

    def __call__(self, w: Any) -> Any:
        return clip_by_norm(w, self.max_value, self.axis)


class NonNeg(Constraint):
    def __call__(self, w: Any) -> Any:
        return ops.relu(w)


max_norm, non_neg = MaxNorm, NonNeg

publish_family(globals())
