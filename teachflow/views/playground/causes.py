"""Follows each NaN and infinity while a step runs, to name the op behind a loss that has one.

The step cannot be run again to find out. And the first NaN is not always to blame: that of
`where(x > 0, log(x), 0)` never reaches the loss. So each result takes over its inputs' cause.
"""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from teachflow.core.grouping import Objective
from teachflow.core.program import Node
from teachflow.core.watch import Observer
from teachflow.watching.numerics import NumericsError, check_numerics, is_finite
from teachflow_kernels.arrays import Array, array_module
from teachflow_widgets.translation import tr


@dataclass(frozen=True)
class Cause:
    step: int  # counted from 1
    refusal: NumericsError  # what `check_numerics` would have raised

    def __str__(self) -> str:
        refusal = self.refusal
        lines = [
            tr("In step {step:,}, {problem}", step=self.step, problem=refusal.problem),
            f"At {refusal.written_at or refusal.source}",
            f"Fix: {refusal.fix}",
        ]
        return "\n  ".join(lines)


class Causes(Observer):
    def __init__(self) -> None:
        self._of_weights: Cause | None = None  # it outlasts its step, as the weights do
        self.step_started(1)

    def step_started(self, step: int) -> None:
        self._step = step
        # By id, with what keeps that valid: a weak reference, or else the number itself.
        self._carriers: dict[int, tuple[object, Cause]] = {}
        self._of_loss: Cause | None = None
        self._latest: Cause | None = None

    @property
    def of_loss(self) -> Cause | None:
        """A step with no backward pass does not say which result is its loss, so take the last."""
        return self._of_loss or self._latest

    def saw_loss(self, loss: Array, objective: Objective) -> None:
        if id(loss) in self._carriers:
            self._of_loss = self._of_loss or self._carriers[id(loss)][1]

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        bad = [array for array in outputs if not is_finite(array)]
        if bad and (cause := self._inherited(node, inputs) or self._new(node, inputs, outputs)):
            for array in bad:
                self._carry(array, cause)
            self._latest = cause
            if node.operator.phase != "forward":
                self._of_weights = self._of_weights or cause

    def _carry(self, array: Array, cause: Cause) -> None:
        """A step may be a whole epoch, so its arrays must be free to go."""
        key, carriers = id(array), self._carriers
        if isinstance(array, np.generic):  # which allows no weak reference
            carriers[key] = array, cause
        else:
            carriers[key] = weakref.ref(array, lambda _: carriers.pop(key, None)), cause

    def _inherited(self, node: Node, inputs: Sequence[Array]) -> Cause | None:
        """That of an input. A NaN counts for more than an infinity, which may be a mask."""
        if carriers := [x for x in inputs if id(x) in self._carriers]:
            return self._carriers[id(max(carriers, key=_has_nan))][1]
        if any(x.role == "parameter" and not is_finite(a) for x, a in zip(node.inputs, inputs)):
            return self._of_weights
        return self._latest if node.blocks else None

    def _new(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> Cause | None:
        try:
            check_numerics().ran(node, inputs, outputs)
        except NumericsError as refusal:
            return Cause(self._step, refusal.with_traceback(None))
        return None


def _has_nan(array: Array) -> bool:
    return bool(array_module(array).isnan(array).any())
