"""Gets the loss of an unchanged training loop, from the op that seeds its gradient."""

from contextlib import AbstractContextManager

from teachflow.core.watch import Observer, attached
from teachflow_kernels.arrays import Array


class LossObserver(Observer):
    """Keeps the loss that each backward pass starts from. It hears of no op, so it slows none."""

    hears_ops = False

    def __init__(self) -> None:
        self.losses: list[float] = []

    def saw_loss(self, loss: Array) -> None:
        self.losses.append(float(loss.sum(dtype="float64")))


def unobserved() -> AbstractContextManager[None]:
    """For what runs only so that it can be drawn."""
    return attached.emptied()
