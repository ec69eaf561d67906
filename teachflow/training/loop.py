"""The training loop of `fit` and of every dialect: epochs of steps, each of them announced."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from teachflow.core.display import SavesItsView
from teachflow.training import parallel


@dataclass(eq=False, repr=False)
class Run(SavesItsView):
    """Where training stands. Callbacks are given it, and `fit` returns it."""

    model: Any = None
    optimizer: Any = None
    epoch: int = 0  # the one under way, counted from 1
    step: int = 0  # the one under way, counted from 1 through all the epochs
    step_in_epoch: int = 0  # the same, counted from 1 in each epoch
    batch: Any = None
    output: Any = None  # what the latest step returned
    losses: list[float] = field(default_factory=list)  # one for each step
    scores: dict[str, list[float]] = field(default_factory=dict)  # one for each epoch, by name
    epoch_ends: list[int] = field(default_factory=list)  # the last step of each epoch
    stopped: bool = False  # a callback sets it to end the training

    def __repr__(self) -> str:
        scores = "".join(f", {name}={values[-1]:.4g}" for name, values in self.scores.items())
        return f"Run(epochs={self.epoch}, steps={self.step}{scores})"


def train(
    run: Run,
    step: Callable[[Any], Any],
    batches: Callable[[], Iterable[Any]],
    epochs: int,
    tell: Callable[[str], object],
    all_ranks: bool = False,
) -> None:
    """Call `step` on each batch, from after `run.epoch` until the end of epoch number `epochs`.

    With `all_ranks`, every process takes as many steps as the others, and all stop if one does.
    """

    def should_stop() -> bool:
        if all_ranks:
            run.stopped = not parallel.least(not run.stopped)
        return run.stopped

    def one_epoch() -> Iterable[Any]:
        return parallel.in_step(batches()) if all_ranks else batches()

    tell("train_begin")
    while not should_stop() and run.epoch < epochs:
        run.epoch += 1
        tell("epoch_begin")
        for run.step_in_epoch, run.batch in enumerate(one_epoch(), 1):
            run.step += 1
            tell("step_begin")
            run.output = step(run.batch)
            tell("step_end")
            if should_stop():
                break
        run.epoch_ends.append(run.step)
        tell("epoch_end")
    tell("train_end")
