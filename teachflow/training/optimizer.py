"""How do gradients become better weights? An optimizer applies one update op to each.

In a Program `minimize` appends the backward pass and the updates, so each run takes one step.
Anywhere else it takes one step now. Read `updating.py` next, and then `rules.py`.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from teachflow import ops
from teachflow.core.arguments import non_negative
from teachflow.core.errors import UnsupportedName, UsageError, WrongTypeError, suggestion
from teachflow.core.grouping import within
from teachflow.core.history import untracked
from teachflow.core.literals import as_tensor
from teachflow.core.program import current_block
from teachflow.core.stepping import Counts
from teachflow.core.tensor import Spec, Tensor
from teachflow.core.variable import Variable
from teachflow.training.clipping import clip_by_norm
from teachflow.training.parallel import require_same_start
from teachflow.training.parameters import gradients_to_minimize, listed
from teachflow.training.rates import LearningRate, Rate
from teachflow.training.rules import Rule
from teachflow.training.updating import Update, Updater, apply_updates, check_gradients, one_step

_ONE_CALL = "optimizer.minimize(loss) takes the place of zero_grad(), backward() and step()."
_PYTORCH_HABITS = {
    "zero_grad": _ONE_CALL,
    "step": _ONE_CALL,
    "lr": "It is called learning_rate.",
    "params": "minimize(loss) finds the parameters. In a group, they are 'parameters'.",
    "betas": "They are called beta1 and beta2.",
    "eps": "It is called epsilon.",
    "momentum": "Use optimizers.Momentum.",
    "param_groups": "Set optimizer.learning_rate, or pass groups= when you make it.",
    "state_dict": "Write teachflow.save_checkpoint(path, model, optimizer).",
    "load_state_dict": "Write teachflow.load_checkpoint(path, model, optimizer).",
}


class Group(NamedTuple):
    """What some of the parameters get."""

    rate: LearningRate
    weight_decay: float


class Optimizer(Updater):
    """What all optimizers share.

    `learning_rate` is a number, or a function from the number of steps taken to the next rate.
    `weight_decay` shrinks each weight by learning_rate · weight_decay of itself, as in AdamW.
    `clip_norm` shrinks the gradients until, taken as one long vector, they are no longer than that.
    `groups` are dicts, each with `parameters` and their own `learning_rate` or `weight_decay`.
    """

    def __init__(
        self,
        learning_rate: Rate,
        rule: Rule,
        /,
        weight_decay: float = 0.0,
        clip_norm: float | None = None,
        groups: Iterable[Mapping[str, Any]] = (),
        **unknown: Any,
    ) -> None:
        _refuse_unknown(type(self).__name__, unknown, ["weight_decay", "clip_norm", "groups"])
        self._rule = rule
        self._usual = Group(LearningRate(learning_rate), non_negative("weight_decay", weight_decay))
        self._rates = [self._usual.rate]
        self._groups: dict[Variable, Group] = {}
        for group in groups:
            self._add_group(group)
        if clip_norm is not None and not non_negative("clip_norm", clip_norm):
            raise UsageError("A clip_norm of 0 would leave no gradient.", "For none, pass None.")
        self._clip = partial(clip_by_norm, limit=float(clip_norm)) if clip_norm else None
        self._steps = Variable("steps", Spec((), np.dtype("int64")))
        self._steps.store(np.int64(0))
        self._steps_inside_a_body = False
        # For a checkpoint: the epochs under `fit`, and the best score saved to each path.
        self._epochs = 0
        self._best_saved: dict[str, float] = {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(learning_rate={self.learning_rate}, steps={self.steps})"

    def _add_group(self, given: Mapping[str, Any]) -> None:
        if not isinstance(given, Mapping):
            raise WrongTypeError("A group is a dict.", "Write {'parameters': [...], ...}.")
        _refuse_unknown("A group", given, ["parameters", "learning_rate", "weight_decay"])
        rate, decay = self._usual
        if "learning_rate" in given:
            self._rates.append(rate := LearningRate(given["learning_rate"]))
        group = Group(rate, non_negative("weight_decay", given.get("weight_decay", decay)))
        for parameter in listed(given.get("parameters")):
            if self._groups.setdefault(parameter, group) is not group:
                raise UsageError(f"{parameter.name!r} is in two groups.", "Keep it in one.")

    @property
    def steps(self) -> int:
        """How many steps it has taken."""
        return int(self._steps.load())

    @property
    def learning_rate(self) -> Any:
        """The rate of the next step. Set it to a number or a schedule, at any time."""
        return self._usual.rate.at(self.steps)

    @learning_rate.setter
    def learning_rate(self, rate: Rate) -> None:
        self._usual.rate.set(rate, self.steps)

    @untracked
    def minimize(
        self, loss: Tensor, parameters: Iterable[Variable] | None = None, all_ranks: bool = False
    ) -> None:
        """Move the parameters that the loss depends on, or just those given, to make it smaller.

        With `all_ranks`, each gradient is first averaged over the processes of the job.
        """
        gradients = gradients_to_minimize(loss, parameters)
        if all_ranks:
            in_order = sorted(gradients, key=lambda p: p.name)  # the same on every rank
            self._compare_ranks(in_order)
            with within(phase="backward"):
                gradients = {p: ops.all_reduce(gradients[p], "mean") for p in in_order}
        self._take_step(gradients)

    def apply(self, gradients: Iterable[Any], parameters: Iterable[Variable]) -> None:
        """Take one step with gradients that you have computed, one for each parameter."""
        weights, slopes = listed(parameters), list(gradients)
        fix = "Write apply(teachflow.gradients(loss, parameters), parameters)."
        check_gradients(list(dict.fromkeys(weights)), slopes, fix)
        self._take_step({w: as_tensor(slope) for w, slope in zip(weights, slopes) if w.trainable})

    @one_step
    def _take_step(self, gradients: Mapping[Variable, Tensor]) -> None:
        if block := current_block():
            self._steps_inside_a_body |= block is not block.root
        updates, steps = [], self.steps
        for parameter, gradient in gradients.items():
            rate, decay = self._groups.get(parameter, self._usual)
            now = rate.operand(parameter.dtype, steps)
            updates.append(Update(parameter, gradient, now, self._rule, weight_decay=decay))
        apply_updates(updates, self._clip)

    def _compare_ranks(self, parameters: list[Variable]) -> None:
        """Before this optimizer's first step: now, or when the Program first runs."""
        if block := current_block():
            unwritten = [p for p in parameters if p not in dict(block.root.writes)]

            def compare() -> None:
                if not self.steps:  # later, one rank alone may trace again for a shorter batch
                    require_same_start(unwritten)

            block.root.preconditions.append(compare)
        elif not self._rule.memory:
            require_same_start(parameters)

    def _learning_rates(self) -> list[LearningRate]:
        return self._rates

    def _prepare_step(self, counts: Counts) -> None:
        if (self._steps in counts or self._steps_inside_a_body) and self._has_schedule:
            raise UsageError(
                "A schedule sets the rate once for each run, but this optimizer steps twice in "
                "one, or inside a loop or a branch.",
                "Take one step in each run, or pass a rate that the Program computes.",
            )
        steps = self.steps
        for rate in self._rates:
            rate.refresh(steps)
        counts[self._steps] = np.int64(counts.get(self._steps, steps) + 1)

    if not TYPE_CHECKING:  # mypy would take it for a promise that every name exists

        def __getattr__(self, name: str) -> Any:
            raise UnsupportedName(f"An optimizer has no {name!r}.", _PYTORCH_HABITS.get(name, ""))

        def __setattr__(self, name: str, value: Any) -> None:
            if name in ("lr", "weight_decay", "clip_norm", "groups"):  # it would change nothing
                fix = _PYTORCH_HABITS.get(name, "Pass it when you make the optimizer.")
                raise UnsupportedName(f"An optimizer's {name} cannot be set.", fix)
            super().__setattr__(name, value)


def _refuse_unknown(owner: str, given: Iterable[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            fix = _PYTORCH_HABITS.get(name) or suggestion(name, [*known, "learning_rate"])
            raise WrongTypeError(f"{owner} has no setting {name!r}.", fix)
