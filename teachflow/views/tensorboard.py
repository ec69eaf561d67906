"""What `live(tensorboard=...)` writes: its numbers, and histograms of each measured step."""

from collections import Counter

import numpy as np

from teachflow.core.variable import Variable
from teachflow.files.reading import AnyPath
from teachflow.files.tensorboard import Entry, EventFile
from teachflow.watching.health import ByParameter, Health
from teachflow.watching.losses import numbered


class Board(EventFile):
    def __init__(self, folder: AnyPath, health: Health) -> None:
        super().__init__(folder)
        self._measures = {
            "gradient_size": health.gradients,
            "update_over_weight": health.updates,
            "dead_units": health.dead_units,
        }
        self._names: dict[Variable, str] = {}
        self._name_counts: Counter[str] = Counter()
        health.on_measured = self._measured

    def scalar(self, step: int, name: str, value: float) -> None:
        self.write(step, [("scalar", name, np.array(value))])

    def _measured(self, step: int, weights: ByParameter, gradients: ByParameter) -> None:
        entries: list[Entry] = []
        for group, arrays in {"weights": weights, "gradients": gradients}.items():
            entries += [("histogram", f"{group}/{self._name(p)}", a) for p, a in arrays.items()]
        for group, layers in self._measures.items():
            for layer, points in layers.items():
                if points[-1][0] == step:
                    entries.append(("scalar", f"{group}/{layer}", np.array(points[-1][1])))
        self.write(step, entries)

    def _name(self, parameter: Variable) -> str:
        """Parameters may share a name, but their histograms must not."""
        if parameter not in self._names:
            self._names[parameter] = numbered(parameter.name, self._name_counts)
        return self._names[parameter]
