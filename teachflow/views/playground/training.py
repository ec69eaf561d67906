"""Step and Reset: one calls the student's function, and the other undoes what the calls changed."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import Journal, journals, noting, undone
from teachflow.core.stepping import step_listeners
from teachflow.core.tensor import to_array
from teachflow.core.watch import attached
from teachflow.views.playground.causes import Causes
from teachflow.views.playground.rates import RateControl
from teachflow.watching.losses import LossObserver, unobserved
from teachflow.watching.recording import Recording, record
from teachflow_widgets.prose import sentences
from teachflow_widgets.translation import tr, translatable

Result = TypeVar("Result")

RATE_NAMES = ("learning_rate", "rate", "lr")
USUAL_RATE = 0.1
NO_CAUSE = translatable(
    "No op made it. Look for infinity in the data, and at what the step computes in NumPy."
)


class Training:
    """A training step, the journal of what it has changed, and its losses."""

    def __init__(self, step: Callable[..., object], learning_rate: float | None) -> None:
        self._step, self._argument = step, _rate_argument(step)
        self._context, self._journal = copy_context(), Journal()
        self._control, self._causes = RateControl(), Causes()
        self.losses: list[float] = []
        self.trouble = ""  # why the loss is not finite, for as long as it is not
        self._rates_used: list[float] = []  # the first and, if it was changed, the latest
        default = self._argument and self._argument.default
        self._given = default if isinstance(default, int | float) else USUAL_RATE
        if learning_rate is not None:
            self.set_rate(learning_rate)

    def in_context(self, function: Callable[[], Result]) -> Result:
        """Call it in the mode that the playground was made in, wherever a click arrives."""
        context = self._context.copy()
        context.run(attached.set, attached.get())  # but those who watch are the caller's
        context.run(journals.set, journals.get())
        return context.run(function)

    @property
    def rate(self) -> float | None:
        return self._given if self._argument else self._control.rate

    @property
    def has_no_rate(self) -> bool:
        """Until the first step, nobody knows."""
        return self._control.is_known and self.rate is None

    def set_rate(self, rate: float) -> None:
        if self._argument:
            self._given = non_negative("learning_rate", rate)
        else:
            self._control.set(rate)

    def step(self) -> None:
        self.in_context(self._train)

    def _train(self) -> None:
        self._control.step_started()
        self._causes.step_started(len(self.losses) + 1)
        with noting(self._journal), step_listeners.pushed(self._control.hear), self._causes:
            self.losses.append(self._loss_of_a_step())
        self.trouble = "" if math.isfinite(self.losses[-1]) else self.trouble or self._explain()
        self._control.step_ended()
        used = self._given if self._argument else self._control.used
        if used is not None and self.rate is not None and [used] != self._rates_used[-1:]:
            self._rates_used[1:] = [used]

    def _explain(self) -> str:
        loss = "NaN" if math.isnan(self.losses[-1]) else self.losses[-1]
        words = tr("The loss became {value} at step {step:,}.", value=loss, step=len(self.losses))
        return sentences(words, str(self._causes.of_loss or tr(NO_CAUSE)))

    @property
    def name(self) -> str:
        """What tells this run from the others."""
        rates = " → ".join(f"{rate:g}" for rate in self._rates_used)
        return tr("rate {rates}", rates=rates) if rates else tr("loss")

    @property
    def changed_no_variable(self) -> bool:
        """As when the weights are the student's own arrays, which Reset cannot put back."""
        return bool(self.losses) and not self._journal.has_values()

    def reset(self) -> None:
        """Go back to the start, but keep the rate: that is how two rates are compared."""
        control, before = self._control, self._control.rate
        self._journal.undo()
        self.losses, self._rates_used = [], []
        self.trouble, self._causes = "", Causes()
        if control.chosen is not None and control.rate not in (before, None):  # the step lowers it
            control.set(control.chosen)

    def next_step(self) -> Recording:
        """What the coming step will compute, up to its error if it fails."""
        return self.in_context(self._preview)

    def _preview(self) -> Recording:
        self._control.step_started()
        with (
            unobserved(),
            undone(),
            step_listeners.pushed(self._control.prepare),
            suppress(Exception),
            record() as recording,
        ):
            self._call()
        return recording

    def _call(self) -> object:
        if self._argument is None:
            return self._step()
        if self._argument.kind is self._argument.KEYWORD_ONLY:
            return self._step(**{self._argument.name: self._given})
        return self._step(self._given)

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
            "Pass it the data yourself: playground(lambda: step(x, y)).",
        )
    return rate
