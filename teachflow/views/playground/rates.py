"""The learning-rate control. It learns of each optimizer when that takes a step."""

from contextlib import suppress
from contextvars import Context, copy_context

from teachflow.core.arguments import non_negative
from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.journal import change, journals
from teachflow.core.stepping import HasRate
from teachflow_widgets.translation import translatable

NO_RATE = translatable(
    "To control the rate, write def step(learning_rate), and use that in the update."
)


class RateControl:
    def __init__(self) -> None:
        self.chosen: float | None = None  # by the student, most recently
        self.is_known = False  # whether a step has shown which optimizers there are
        # By id, each with the context that it stepped in, since Fluid keeps a rate in a Scope.
        self._optimizers: dict[int, tuple[HasRate, Context]] = {}
        self._stepping: dict[int, tuple[HasRate, Context]] = {}
        self.used: float | None = None  # in the latest step

    @property
    def rate(self) -> float | None:
        """The one rate that the optimizers have now. Before the first step, the one to be set."""
        if not self.is_known:
            return self.chosen
        with suppress(TeachflowError):  # teachflow.reset() has emptied the Scope
            rates = {c.run(getattr, each, "_fixed_rate") for each, c in self._optimizers.values()}
            return rates.pop() if len(rates) == 1 else None
        return None

    def set(self, rate: float) -> None:
        if self.is_known and self.rate is None:
            raise _no_fixed_rate()
        self.chosen = non_negative("learning_rate", rate)
        for optimizer, context in self._optimizers.values():
            context.run(setattr, optimizer, "_fixed_rate", self.chosen)

    def step_started(self) -> None:
        self._stepping = {}

    def hear(self, optimizer: HasRate) -> None:
        """An optimizer is about to step."""
        with journals.emptied():  # Reset keeps the rate
            try:
                self.prepare(optimizer)
            except UsageError:
                self.chosen = None
                raise
            self._stepping[id(optimizer)] = optimizer, copy_context()
        self.used = optimizer._fixed_rate

    def prepare(self, optimizer: HasRate) -> None:
        """Give the chosen rate to an optimizer that has not stepped before."""
        if self.chosen is None or id(optimizer) in self._optimizers | self._stepping:
            return
        if optimizer._fixed_rate is None:
            raise _no_fixed_rate()
        change(optimizer, _fixed_rate=self.chosen)

    def step_ended(self) -> None:
        """A step that only gathers gradients leaves the optimizers of the last one."""
        self._optimizers, self._stepping = self._stepping or self._optimizers, {}
        self.is_known = True
        if self.chosen is not None and not self._optimizers:
            self.chosen = None
            raise _no_fixed_rate()


def _no_fixed_rate() -> UsageError:
    return UsageError("This step has no optimizer with one fixed rate to change.", NO_RATE)
