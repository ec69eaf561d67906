"""Update rules. Each is an op, its settings, and what it remembers about a parameter."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import non_negative
from teachflow.core.errors import Shape
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.core.variable import Parameter, Variable
from teachflow.ops import cast, updates
from teachflow_kernels.precision import FLOAT16, FLOAT32


class Memory(NamedTuple):
    """A value that lasts from step to step, one for each parameter."""

    name: str
    start: float = 0.0
    shape: Shape | None = None  # None means the parameter's


def _untrained(name: str, spec: Spec, start: float) -> Variable:
    sizes: Any = spec.shape
    return Parameter(np.full(sizes, start, spec.dtype), name, trainable=False)


class Rule:
    def __init__(
        self, op: Op | Callable[..., list[Tensor]], *remembers: Memory, **settings: Any
    ) -> None:
        self.op, self.remembers, self.settings = op, remembers, settings
        self.memory: dict[Variable, list[Variable]] = {}
        self.new_variable: Callable[[str, Spec, float], Variable] = _untrained

    def __call__(
        self, parameter: Variable, gradient: Tensor, rate: Any, memory: Sequence[Any] | None = None
    ) -> None:
        """Give the parameter, and the Variables in its memory, their next values."""
        memory = self.memory_of(parameter) if memory is None else memory
        operands = [parameter, gradient, rate]
        if (dtype := self.working_dtype(parameter.dtype)) != parameter.dtype:
            operands = [cast(x, dtype) for x in operands]
        results = getattr(self.op, "apply", self.op)(*operands, *memory, **self.settings)
        for variable, result in zip([parameter, *memory], results):
            if isinstance(variable, Variable):
                new = result if result.dtype == variable.dtype else cast(result, variable.dtype)
                new.name = variable.name
                variable.bind(new)

    def working_dtype(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        """In float16 a squared gradient and epsilon round to 0, and the step would divide by it."""
        return FLOAT32 if "epsilon" in self.settings and dtype == FLOAT16 else dtype

    def memory_of(self, parameter: Variable) -> list[Variable]:
        if parameter not in self.memory:
            dtype = self.working_dtype(parameter.dtype)
            self.memory[parameter] = [
                self.new_variable(
                    f"{parameter.name}_{name}", Spec(shape or parameter.shape, dtype), start
                )
                for name, start, shape in self.remembers
            ]
        return self.memory[parameter]

    def forget(self) -> None:
        for memory in self.memory.values():
            for kind, variable in zip(self.remembers, memory):
                variable.store(np.full(variable.load().shape, kind.start, variable.dtype))


def sgd() -> Rule:
    return Rule(updates.sgd)


def momentum(momentum: float, nesterov: bool = False) -> Rule:
    non_negative("momentum", momentum)
    return Rule(updates.momentum, Memory("velocity"), momentum=float(momentum), nesterov=nesterov)


def adagrad(epsilon: float, initial_total: float) -> Rule:
    total = Memory("moment", non_negative("initial_total", initial_total))
    return Rule(updates.adagrad, total, epsilon=non_negative("epsilon", epsilon))


def rmsprop(rho: float, epsilon: float, momentum: float, centered: bool) -> Rule:
    return Rule(
        updates.rmsprop,
        *map(Memory, ["momentum", "mean_square", "mean_grad"]),
        rho=non_negative("rho", rho, below=1),
        epsilon=non_negative("epsilon", epsilon),
        momentum=non_negative("momentum", momentum),
        centered=centered,
    )


def adam(beta1: float, beta2: float, epsilon: float) -> Rule:
    return Rule(
        updates.adam,
        Memory("moment1"),
        Memory("moment2"),
        Memory("beta1_pow_acc", beta1, (1,)),
        Memory("beta2_pow_acc", beta2, (1,)),
        beta1=non_negative("beta1", beta1, below=1),
        beta2=non_negative("beta2", beta2, below=1),
        epsilon=non_negative("epsilon", epsilon),
    )
