"""Finds the worst spike of a loss, as the numbers arrive.

>>> spikes = Spikes()
>>> for loss in [1.0, 1.0, 1e9, 1.0]:
...     spikes.add(loss)
>>> spikes.worst.peak, spikes.worst.is_remarkable, spikes.worst.is_over
(2, True, True)
"""

import math
from collections import deque
from dataclasses import dataclass

REMEMBERED = 100  # losses, which say what is usual


@dataclass
class Spike:
    """A stretch of losses above the usual. Its places are counted from 0."""

    level: float  # what was usual before it
    remarkable_from: float
    onset: int
    peak: int
    height: float
    is_over: bool = False

    @property
    def is_remarkable(self) -> bool:
        return self.height > self.remarkable_from

    @property
    def rank(self) -> tuple[bool, float]:
        return self.is_remarkable, _factor(self.height, self.level)


class Spikes:
    def __init__(self) -> None:
        self.worst: Spike | None = None
        self.first_bad: int | None = None  # the first loss that is NaN or infinite
        self._recent: deque[float] = deque(maxlen=REMEMBERED)
        self._count, self._first, self._level = 0, 0.0, math.inf

    def add(self, loss: float) -> None:
        place, self._count = self._count, self._count + 1
        if not math.isfinite(loss):
            self.first_bad = place if self.first_bad is None else self.first_bad
            return
        worst = self.worst
        if worst and not worst.is_over:
            worst.is_over = loss <= min(
                10 * max(worst.level, 0.01), (worst.level + worst.height) / 2
            )
            if loss > worst.height:
                # A leap out of a mere wobble is a spike of its own.
                worst.onset = place if _factor(worst.height, worst.level) < 2 else worst.onset
                worst.peak, worst.height = place, loss
        # Most losses can be seen at once to be neither remarkable nor the worst.
        least = min(_factor(worst.height, worst.level), 100) if worst else 1
        if loss > least * self._level and not (worst and worst.peak == place):
            spike = Spike(self._level, self._remarkable_from(), place, place, loss)
            self.worst = spike if worst is None or spike.rank > worst.rank else worst
        self._first = self._first if self._recent else abs(loss)
        self._recent.append(abs(loss))
        if place < 16 or place % 8 == 0:  # sorting at every step would slow a long run
            self._level = sorted(self._recent)[(len(self._recent) - 1) * 3 // 4]

    def _remarkable_from(self) -> float:
        """Noise reaches neither: one hard example may cost about as much as a guess did."""
        level = self._level if len(self._recent) >= 5 else max(self._level, 1)
        return max(100 * level, 10 * max(self._first, 1))


def _factor(height: float, level: float) -> float:
    return height / max(level, 1e-12)
