"""The updates that ModelAverage averages: those of the current window, and of the one before."""

import math
from collections.abc import Mapping

from teachflow.dialects.paddle.v2.optimizer import ModelAverage
from teachflow_kernels.arrays import Array


class _Window:
    def __init__(self) -> None:
        self.updates = 0
        self.totals: dict[str, Array] = {}


class Averages:
    def __init__(self, settings: ModelAverage) -> None:
        self._settings = settings
        self._longest = settings.max_average_window or math.inf
        self._shortest = min(10000, self._longest)
        self._earlier, self._current = _Window(), _Window()
        self._updates = self._before_this_pass = 0

    def add(self, values: Mapping[str, Array]) -> None:
        window = self._current
        window.totals = {name: window.totals.get(name, 0) + x for name, x in values.items()}
        window.updates += 1
        self._updates += 1
        wanted = min(self._longest, math.floor(self._updates * self._settings.average_window))
        if window.updates >= max(self._shortest, wanted):
            self._earlier, self._current = window, _Window()

    def end_pass(self) -> None:
        self._shortest = min(self._shortest, self._updates)
        self._longest = self._settings.max_average_window or self._updates - self._before_this_pass
        self._before_this_pass = self._updates

    def means(self) -> dict[str, Array]:
        windows = [window for window in (self._earlier, self._current) if window.updates]
        count = sum(window.updates for window in windows)
        names = windows[0].totals if windows else {}
        return {name: sum(window.totals[name] for window in windows) / count for name in names}
