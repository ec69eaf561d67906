"""The running mean that older programs keep their accuracy in."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.metrics import Accuracy

__all__ = ["WeightedAverage"]


class WeightedAverage(Accuracy):
    add = Accuracy.update


publish(globals())
