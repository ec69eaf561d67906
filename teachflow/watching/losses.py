"""How does a live curve get the loss of an unchanged loop? From the op that seeds its gradient."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from teachflow.core.watch import observers

loss_observers: list[LossObserver] = []


class LossObserver:
    """Keeps the loss that each backward pass starts from. It hears of no op, so it slows none."""

    def __init__(self) -> None:
        self.losses: list[float] = []

    def __enter__(self) -> Self:
        loss_observers.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        loss_observers.remove(self)

    def saw_loss(self, loss: float) -> None:
        self.losses.append(loss)


@contextmanager
def unobserved() -> Iterator[None]:
    """For what runs only so that it can be drawn."""
    watching, listening = observers[:], loss_observers[:]
    observers[:], loss_observers[:] = [], []
    try:
        yield
    finally:
        observers[:], loss_observers[:] = watching, listening
