"""How do gradients become better weights? An optimizer applies one update op to each.

>>> from teachflow import Parameter
>>> w = Parameter(1.0)
>>> SGD(learning_rate=0.25).minimize(w**2)
>>> w.item()
0.5

In a Program `minimize` appends the backward pass and the updates, so each run takes one step.
Anywhere else it takes one step now.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import non_negative
from teachflow.core.autodiff import backward, nodes_before, seed_gradient
from teachflow.core.errors import Shape, UsageError
from teachflow.core.grouping import within
from teachflow.core.history import tracking
from teachflow.core.journal import all_or_nothing, change
from teachflow.core.literals import literal
from teachflow.core.op import Op
from teachflow.core.program import Block, Node, Program, current_block
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Operand, Spec, Tensor
from teachflow.core.variable import Parameter, Variable
from teachflow.ops import all_reduce, updates
from teachflow.training.gradients import one_number
from teachflow.training.parallel import require_same_start
from teachflow.training.parameters import gradients_of, values_in

__all__ = ["SGD", "Adagrad", "Adam", "Momentum", "RMSProp"]


Rate = float | Operand


class _Memory(NamedTuple):
    """A value that lasts from step to step, one for each parameter."""

    name: str
    start: float = 0.0
    shape: Shape | None = None  # None means the parameter's


class Optimizer:
    """An update op, its settings, and what it remembers about each parameter."""

    def __init__(
        self, learning_rate: Rate, op: Op, remembers: list[_Memory], **settings: Any
    ) -> None:
        self.in_a_program = False  # once it is, its learning rate is fixed
        self._rate: Rate = 0.0
        self.learning_rate = learning_rate
        self._literals: list[tuple[Block, Tensor]] = []  # the rate, where Programs have it
        self._op, self._remembers, self._settings = op, remembers, settings
        self._new_memory = _frozen_parameter  # a dialect may keep it somewhere else
        self._memory: dict[Variable, list[Variable]] = {}

    @property
    def learning_rate(self) -> Rate:
        return self._rate

    @learning_rate.setter
    def learning_rate(self, rate: Rate) -> None:
        if self.in_a_program:
            raise UsageError(
                "The learning rate is already written into a Program, where it would not change.",
                "Give the optimizer a Parameter(rate, trainable=False), and assign to that.",
            )
        given = rate if isinstance(rate, Operand) else non_negative("learning_rate", rate)
        change(self, _rate=given)

    @property
    def _fixed_rate(self) -> float | None:
        return self._rate if not isinstance(self._rate, Operand) else rate_in(self._rate)

    @_fixed_rate.setter
    def _fixed_rate(self, rate: float) -> None:
        if isinstance(self._rate, Variable):
            return set_rate_in(self._rate, rate)
        self._rate = rate
        for block, tensor in self._literals:
            tensor.array, tensor.name = np.array(rate, tensor.dtype), f"{rate:g}"
            for compiled in (block, *(p for p in Program.alive if self in p.optimizers)):
                compiled.plans.clear()  # they hold the old number

    def _rate_for(self, parameter: Variable) -> Rate:
        block = current_block()
        if block is None or isinstance(self._rate, Operand):
            return self._rate
        self._literals.append((block, literal(self._rate, parameter.dtype)))
        return self._literals[-1][1]

    @all_or_nothing
    def minimize(
        self, loss: Tensor, parameters: Iterable[Variable] | None = None, all_ranks: bool = False
    ) -> None:
        """Move the parameters that the loss depends on, or just those given, to make it smaller.

        With `all_ranks`, each gradient is first averaged over the processes of the job.
        """
        loss = one_number(loss, "minimize")
        about_to_step(self)
        nodes = nodes_before(loss)
        values = _trainable_values(loss, nodes, parameters)
        with tracking(False):
            found = backward(nodes, [seed_gradient(loss)], values, ends=values)
            gradients = gradients_of(values, found)
            if not gradients:
                raise UsageError(
                    "The loss depends on no parameter, so there is nothing to train.",
                    "Compute it from a teachflow.Parameter, with teachflow's ops all the way.",
                )
            if all_ranks:
                in_order = sorted(gradients, key=lambda p: p.name)  # the same on every rank
                self._compare_ranks(in_order)
                with within(phase="backward"):
                    gradients = {p: all_reduce(gradients[p], "mean") for p in in_order}
            for parameter, gradient in gradients.items():
                self._step(parameter, gradient, self._rate_for(parameter))
        self.in_a_program |= current_block() is not None

    def _compare_ranks(self, parameters: list[Variable]) -> None:
        """Before this optimizer's first step: now, or when the Program first runs."""
        if block := current_block():
            unwritten = [p for p in parameters if p not in dict(block.root.writes)]
            block.root.preconditions.append(partial(require_same_start, unwritten))
        elif not self._memory:
            require_same_start(parameters)

    def _step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        update(self._op, parameter, gradient, rate, self._memory_of(parameter), **self._settings)

    def _memory_of(self, parameter: Variable) -> list[Variable]:
        if parameter not in self._memory:
            self._memory[parameter] = [
                self._new_memory(
                    f"{parameter.name}_{name}",
                    Spec(shape or parameter.shape, parameter.dtype),
                    start,
                )
                for name, start, shape in self._remembers
            ]
        return self._memory[parameter]


def update(
    op: Op, parameter: Variable, gradient: Tensor, rate: Any, memory: Sequence[Any], **settings: Any
) -> None:
    """Apply an update op, and give the parameter and the Variables in its memory new values."""
    with within(phase="update"):
        results = op.apply(parameter, gradient, rate, *memory, **settings)
    for variable, result in zip([parameter, *memory], results):
        if isinstance(variable, Variable):
            result.name = variable.name
            variable.bind(result)


def rate_in(variable: object) -> float | None:
    """The number in a variable that keeps one rate from step to step. Anything else has none."""
    if not isinstance(variable, Variable) or not variable.persistent:
        return None
    return float(str(variable.numpy().flat[0]))  # as text, a float32 0.1 stays 0.1


def set_rate_in(variable: Variable, rate: float) -> None:
    variable.store(np.full(variable.load().shape, rate, variable.dtype))


def _trainable_values(
    loss: Tensor, nodes: list[Node], chosen: Iterable[Variable] | None
) -> dict[Tensor, Variable]:
    block, used = current_block(), [*(x for node in nodes for x in node.inputs), loss]
    if block and any(x.tracked and x.array is not None for x in used):
        raise UsageError(
            "This loss uses a value that was computed from a parameter before the Program began.",
            "Compute that value inside the `with` block too.",
        )
    if block:
        enclosing = [block] if block.root is block else [block, block.root]
        trainable = {v for each in enclosing for v in each.latest if v.trainable}
        values = values_in(block, trainable, loss)
    else:
        values = {x: x.variable for x in used if x.variable is not None and x.variable.trainable}
        if any(x is not parameter.value for x, parameter in values.items()):
            raise UsageError(
                "This loss was computed before the parameters last changed.",
                "Compute the loss again inside the training loop, before each minimize.",
            )
    wanted = set(values.values() if chosen is None else chosen)
    if block and any(p in wanted for p in block.minimized.get(loss, ())):
        raise UsageError(
            "This Program minimizes this loss already, so each run would take two steps.",
            "To change the optimizer, build the Program again from its `with` line.",
        )
    if block:
        block.minimized[loss] = {*block.minimized.get(loss, ()), *wanted}
    return {x: parameter for x, parameter in values.items() if parameter in wanted}


def _frozen_parameter(name: str, spec: Spec, start: float) -> Variable:
    sizes: Any = spec.shape
    return Parameter(np.full(sizes, start, spec.dtype), name, trainable=False)


class SGD(Optimizer):
    """Step straight downhill: weight − learning_rate · gradient."""

    def __init__(self, learning_rate: Rate = 0.01) -> None:
        super().__init__(learning_rate, updates.sgd, [])


class Momentum(Optimizer):
    """Roll downhill: gradients add up to a velocity, of which `momentum` survives each step."""

    def __init__(
        self, learning_rate: Rate = 0.01, momentum: float = 0.9, nesterov: bool = False
    ) -> None:
        settings = {"momentum": non_negative("momentum", momentum), "nesterov": nesterov}
        super().__init__(learning_rate, updates.momentum, [_Memory("velocity")], **settings)


class Adagrad(Optimizer):
    """Each element's step shrinks with the total of all its squared gradients so far."""

    def __init__(
        self, learning_rate: Rate = 0.01, epsilon: float = 1e-6, initial_total: float = 0.0
    ) -> None:
        total = _Memory("moment", non_negative("initial_total", initial_total))
        super().__init__(
            learning_rate, updates.adagrad, [total], epsilon=non_negative("epsilon", epsilon)
        )


class RMSProp(Optimizer):
    """Adagrad with a fading memory: `rho` of the mean squared gradient survives each step."""

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        rho: float = 0.95,
        epsilon: float = 1e-6,
        momentum: float = 0.0,
        centered: bool = False,
    ) -> None:
        super().__init__(
            learning_rate,
            updates.rmsprop,
            [_Memory("momentum"), _Memory("mean_square"), _Memory("mean_grad")],
            rho=non_negative("rho", rho, below=1),
            epsilon=non_negative("epsilon", epsilon),
            momentum=non_negative("momentum", momentum),
            centered=centered,
        )


class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
    ) -> None:
        powers = [_Memory("beta1_pow_acc", beta1, (1,)), _Memory("beta2_pow_acc", beta2, (1,))]
        super().__init__(
            learning_rate,
            updates.adam,
            [_Memory("moment1"), _Memory("moment2"), *powers],
            beta1=non_negative("beta1", beta1, below=1),
            beta2=non_negative("beta2", beta2, below=1),
            epsilon=non_negative("epsilon", epsilon),
        )
