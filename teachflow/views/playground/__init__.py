"""`playground(step)`, which runs a training step under Play, Pause, Step and Reset buttons.

>>> import teachflow as flow
>>> w, optimizer = flow.Parameter(0.0), flow.optimizers.SGD(0.25)
>>> play = playground(lambda: optimizer.minimize((w - 4) ** 2))
>>> play.step(3)
>>> play.losses
[16.0, 4.0, 1.0]

`training.py` takes the steps and takes them back, `rates.py` sets the learning rate,
`predictions.py` asks the model what to draw, `causes.py` finds the op behind a NaN, and
`player.py` connects them to the buttons.
"""

from collections.abc import Callable
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.views.playground.player import Playground
from teachflow.views.playground.predictions import Fit
from teachflow.views.playground.training import Training

__all__ = ["Playground", "playground"]


def playground(
    step: Callable[..., object],
    predict: Callable[[Any], object] | None = None,
    x: Any = None,
    y: Any = None,
    *,
    learning_rate: float | None = None,
) -> Playground:
    """Play, Pause, Step and Reset for `step`, a function that trains once, in any dialect.

    `step` is called only when you ask. The learning-rate control sets the rate of the step's
    optimizer or, if the step's first argument is called `learning_rate`, sets that. The keyword
    here is the rate for the first step.

    For data `x` and `y` with one or two features, it also draws `predict`, a function from a
    NumPy array like `x` to predictions like `y`, or to a score for each class.
    """
    parts = {"predict": predict, "x": x, "y": y}
    missing = [name for name, part in parts.items() if part is None]
    if 0 < len(missing) < len(parts):
        raise UsageError(
            f"To draw the model, the playground also needs {' and '.join(missing)}.",
            "Write playground(step, predict, x, y), or playground(step) for the loss alone.",
        )
    fit = None if predict is None else Fit(predict, x, y)
    return Playground(Training(step, learning_rate), fit)
