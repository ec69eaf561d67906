"""The training loop: epochs of steps, with callbacks told of each. Every dialect's loop is this."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from teachflow.core.display import SavesItsView


@dataclass(eq=False, repr=False)
class Run(SavesItsView):
    """Where training stands. Callbacks are given it, and `fit` returns it."""

    model: Any = None
    optimizer: Any = None
    epoch: int = 0  # the one under way, counted from 1
    step: int = 0  # the one under way, counted from 1 through all the epochs
    batch: Any = None
    output: Any = None  # what the latest step returned
    losses: list[float] = field(default_factory=list)  # one for each step
    scores: dict[str, list[float]] = field(default_factory=dict)  # one for each epoch, by name
    stopped: bool = False  # a callback sets it to end the training

    def __repr__(self) -> str:
        scores = "".join(f", {name}={values[-1]:.4g}" for name, values in self.scores.items())
        return f"Run(epochs={self.epoch}, steps={self.step}{scores})"


class Callback:
    """Subclass it, and write the methods that you need. Each is given the Run."""

    def on_train_begin(self, run: Run) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, run: Run) -> None:
        """Before an epoch's first batch is read."""

    def on_step_begin(self, run: Run) -> None:
        """`run.batch` is about to be trained on."""

    def on_step_end(self, run: Run) -> None:
        """The parameters have been updated."""

    def on_epoch_end(self, run: Run) -> None:
        """`run.scores` has this epoch's."""

    def on_train_end(self, run: Run) -> None:
        """After the last epoch, unless there was an error."""

    def close(self) -> None:
        """Last of all, even after an error."""


def train(
    run: Run,
    step: Callable[[Any], Any],
    batches: Callable[[], Iterable[Any]],
    epochs: int,
    callbacks: Sequence[Callback],
) -> None:
    """Call `step` on each batch, from after `run.epoch` until the end of epoch number `epochs`."""

    def tell(event: str) -> None:
        for callback in callbacks:
            getattr(callback, event)(run)

    with ExitStack() as closing:
        for callback in callbacks:
            closing.callback(callback.close)
        tell("on_train_begin")
        while run.epoch < epochs and not run.stopped:
            run.epoch += 1
            tell("on_epoch_begin")
            for run.batch in batches():
                run.step += 1
                tell("on_step_begin")
                run.output = step(run.batch)
                tell("on_step_end")
                if run.stopped:
                    break
            tell("on_epoch_end")
        tell("on_train_end")
