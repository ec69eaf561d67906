"""What do Step and Reset do? One calls the student's function, and the other undoes every call."""

import inspect
from collections.abc import Callable
from contextlib import suppress

from teachflow.arguments import non_negative
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import to_array
from teachflow.notebook.playground.rates import Dial, find_dial
from teachflow.notebook.playground.rehearsing import Snapshot, rehearsing
from teachflow.watching.losses import LossObserver
from teachflow.watching.recording import Recording, record

NO_DIAL = "To control the rate, write def step(learning_rate), and use that in the update."
RATE_NAMES = ("learning_rate", "rate", "lr")
USUAL_RATE = 0.1


class Training:
    """A training step, where it started from, and the losses since."""

    def __init__(self, step: Callable[..., object], learning_rate: float | None) -> None:
        self._step, self._argument = step, _rate_argument(step)
        self._start = Snapshot(step)
        self._dial: Dial | None = None
        self.losses: list[float] = []
        self._rates_used: list[float] = []  # the first and, if it was changed, the latest
        self.rate: float | None = None
        if self._argument:
            default = self._argument.default
            self.rate = default if isinstance(default, int | float) else USUAL_RATE
        else:
            self._dial = find_dial(step, self._start.reached)
            self.rate = self._dial.rate if self._dial else None
        if learning_rate is not None:
            self.set_rate(learning_rate)
        with rehearsing(step):  # so that a step that cannot work fails now, in the student's cell
            self._loss_of_a_step()

    def set_rate(self, rate: float) -> None:
        if self.rate is None:
            raise UsageError("This step has no optimizer with one fixed rate to change.", NO_DIAL)
        self.rate = non_negative("learning_rate", rate)
        if self._dial:
            self._dial.turn(self.rate)

    def step(self) -> None:
        self.losses.append(self._loss_of_a_step())
        if self.rate is not None and [self.rate] != self._rates_used[-1:]:
            self._rates_used[1:] = [self.rate]

    @property
    def name(self) -> str:
        """What tells this run from the others."""
        rates = " → ".join(f"{rate:g}" for rate in self._rates_used)
        return f"rate {rates}" if rates else "loss"

    def reset(self) -> None:
        """Go back to the start, but keep the rate: that is how two rates are compared."""
        self._start.restore()
        self.losses, self._rates_used = [], []
        if self.rate is not None:
            self.set_rate(self.rate)

    def next_step(self) -> Recording:
        """What the coming step will compute, up to its error if it fails."""
        with rehearsing(self._step), suppress(Exception), record() as recording:
            self._call()
        return recording

    def _call(self) -> object:
        if self._argument is None:
            return self._step()
        if self._argument.kind is self._argument.KEYWORD_ONLY:
            return self._step(**{self._argument.name: self.rate})
        return self._step(self.rate)

    def _loss_of_a_step(self) -> float:
        with LossObserver() as seen:
            result = self._call()
        if seen.losses:
            return sum(seen.losses) / len(seen.losses)
        with suppress(TypeError, ValueError):  # gradients worked out by hand have no backward pass
            return float(to_array(result).item())
        raise UsageError(
            "The step ran no backward pass and returned no loss, so there is nothing to watch.",
            "Make it train once: compute the loss and its gradients, and update the weights.",
        )


def _rate_argument(step: Callable[..., object]) -> inspect.Parameter | None:
    """The step's first argument, if its name says that it takes the rate."""
    if not callable(step):
        raise WrongTypeError(
            f"The playground needs a function that trains once, not a {type(step).__name__}.",
            "Write playground(step), with no brackets after step.",
        )
    named = [
        argument
        for argument in inspect.signature(step).parameters.values()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    ]
    rate = named[0] if named and named[0].name in RATE_NAMES else None
    needed = [a.name for a in named if a.default is a.empty and a is not rate]
    if needed:
        raise WrongTypeError(
            f"The step needs {', '.join(needed)}, but the playground can give it only a first "
            "argument called learning_rate.",
            "Hand it the data yourself: playground(lambda: step(x, y)).",
        )
    return rate
