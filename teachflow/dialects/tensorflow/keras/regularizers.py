"""`keras.regularizers`: penalties on large weights, which `fit` adds to the loss."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import non_negative
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import operation, unwrap
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_family


class Regularizer(Configurable):
    """The base of your own, which has `__call__(self, x)`."""

    def __call__(self, x: Any) -> Any:
        strengths = [non_negative(name, getattr(self, name, 0)) for name in ("l1", "l2")]
        return penalty(x, *strengths)


class L1(Regularizer):
    l1: float = 0.01


class L2(Regularizer):
    l2: float = 0.01


class L1L2(Regularizer):
    l1: float = 0.0
    l2: float = 0.0


def _penalty(weight: Any, l1: float, l2: float) -> Tensor:
    x = unwrap(weight)
    if l1 and l2:
        return l1 * abs(x).sum() + l2 * ops.square(x).sum()
    return l1 * abs(x).sum() if l1 else l2 * ops.square(x).sum()


penalty = operation(_penalty, "penalty")
l1, l2, l1_l2 = L1, L2, L1L2

publish_family(globals())
