"""Gets the losses of an unchanged training loop, from the op that seeds each one's gradient.

A GAN minimizes two losses, so they have to be told apart. No one sign is enough: two functions may
both call theirs `loss`, an `if` may compute one loss on two lines, and parameters may take turns.
So two backward passes are of the same loss if they agree in two of three things: the variable's
name, the lines that compute and minimize it, and a parameter that they train.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial

from teachflow.core.autodiff import seed_gradient
from teachflow.core.grouping import Objective, operator, within
from teachflow.core.naming import variable_holding
from teachflow.core.program import Node, current_block
from teachflow.core.source import user_source
from teachflow.core.tensor import Tensor
from teachflow.core.watch import Observer, attached
from teachflow_kernels.arrays import Array


@dataclass(eq=False)
class Curve:
    """One loss, through all of its backward passes."""

    name: str
    losses: list[float] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)  # among those of every loss, counted from 1
    names: set[str] = field(default_factory=set)
    lines: set[Hashable] = field(default_factory=set)
    trains: set[Hashable] = field(default_factory=set)

    def agreement(self, objective: Objective) -> int:
        """In how many of the two things other than the name."""
        return (objective.lines in self.lines) + (not self.trains.isdisjoint(objective.trains))


class LossObserver(Observer):
    """Keeps the loss that each backward pass starts from. It hears of no op, so it slows none."""

    hears_ops = False

    def __init__(self) -> None:
        self.losses: list[float] = []
        self._curves: list[Curve] = []
        self._name_counts: Counter[str] = Counter()

    @property
    def curves(self) -> dict[str, list[float]]:
        """The losses again, as a list for each loss that is minimized, by its name."""
        return {curve.name: curve.losses for curve in self._curves}

    def saw_loss(self, loss: Array, objective: Objective) -> None:
        self.losses.append(float(loss.sum(dtype="float64")))
        curve = self._curve_of(objective)
        curve.losses.append(self.losses[-1])
        curve.steps.append(len(self.losses))

    def _curve_of(self, objective: Objective) -> Curve:
        for curve in self._curves:  # the usual case, which needs no search for the name
            if curve.agreement(objective) == 2:
                return curve
        name = objective.name() if callable(objective.name) else objective.name
        alike = (c for c in self._curves if name in c.names and c.agreement(objective))
        found = next(alike, None)
        if found is None:
            found = Curve(numbered(name or "loss", self._name_counts))
            self._curves.append(found)
        found.names.add(name)
        found.lines.add(objective.lines)
        found.trains |= objective.trains
        return found


def objective_of(loss: Tensor, nodes: Sequence[Node], sources: Iterable[Tensor]) -> Objective:
    """`nodes` lead to the loss, and `sources` are what it is differentiated by."""
    made = next((n.operator.source for n in reversed(nodes) for y in n.outputs if y is loss), None)
    variables = [x.variable for x in sources if x.variable is not None]
    trains: list[Hashable] = [v for v in variables if v.trainable] or [None]
    find = partial(variable_holding, loss, outermost=True)  # `d_loss`, whatever a helper calls it
    name = find() if current_block() else find  # when a Program runs, the variable may be gone
    return Objective(name, (made, user_source()), frozenset(trains))


def seed_loss(loss: Tensor, nodes: Sequence[Node], sources: Iterable[Tensor]) -> Tensor:
    """The gradient that a backward pass starts with, from an op that knows which loss it is."""
    with within(phase="backward"), operator("seed_gradient") as seeding:
        if attached.get() or current_block():  # a Program may be watched later
            seeding.objective = objective_of(loss, nodes, sources)
        return seed_gradient(loss)[1]


def numbered(name: str, seen: Counter[str]) -> str:
    """Count the name as seen. It is `w` the first time, and then `w (2)`."""
    seen[name] += 1
    return name if seen[name] == 1 else f"{name} ({seen[name]})"


def unobserved() -> AbstractContextManager[None]:
    """For what runs only so that it can be drawn."""
    return attached.emptied()
