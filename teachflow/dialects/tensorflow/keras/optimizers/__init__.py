"""`keras.optimizers`: Keras's names and defaults for the rules in `teachflow/training/`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np

from teachflow import ops
from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.grouping import operator, within
from teachflow.core.tape import tapes
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable as Cell
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._no_gradient import why_none
from teachflow.dialects.tensorflow._selecting import scatter_nd
from teachflow.dialects.tensorflow._tape import GradientTape, IndexedSlices
from teachflow.dialects.tensorflow._tensor import is_tensor, unwrap, wrap
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.keras._settings import (
    Configurable,
    auto_name,
    find,
    publish_family,
    serialize,
)
from teachflow.dialects.tensorflow.keras._tensors import floats
from teachflow.dialects.tensorflow.keras._weights import new_weight
from teachflow.dialects.tensorflow.keras.optimizers import schedules
from teachflow.training import clipping, composed, rules
from teachflow.training.rates import LearningRate, number_in
from teachflow.training.rules import Memory, Rule
from teachflow.training.updating import Update, Updater, apply_updates, check_gradients, one_step
from teachflow.watching.losses import unobserved


class _Rate:
    """`learning_rate` is set to a number or a schedule, and reads as a variable or a tensor."""

    def __init__(self, default: float = 0.001) -> None:
        self.default = default

    def __get__(self, optimizer: Any, kind: Any = None) -> Any:
        if optimizer is None:
            return self.default
        given = optimizer._rate
        return given if is_tensor(given) else wrap(floats(given(optimizer.iterations.read_value())))

    def __set__(self, optimizer: Any, rate: Any) -> None:
        rate = find(rate, "optimizers.schedules") if isinstance(rate, dict) else rate
        if isinstance(rate, list | tuple):
            raise WrongTypeError("An optimizer's first argument is its learning rate.")
        before = vars(optimizer).get("_rate")
        if isinstance(rate, schedules.LearningRateSchedule | Variable):
            optimizer._rate = rate
        elif callable(rate):
            optimizer._rate = lambda step: rate()
        elif callable(before):
            raise WrongTypeError("This optimizer has a schedule, so its rate cannot be set.")
        elif before is None:
            optimizer._rate = new_weight("optimizer", "learning_rate", (), "zeros", "float32")
            self.__set__(optimizer, rate)
        elif is_tensor(rate):
            before.assign(rate)
        else:
            before._cell.store(np.array(non_negative("learning_rate", float(rate)), "float32"))


class Optimizer(Configurable, Updater):
    weight_decay: float | None = None
    clipnorm: float | None = None
    clipvalue: float | None = None
    global_clipnorm: float | None = None
    name: Any = None

    _rate: Any
    _rule: Rule
    lr = _Rate()

    def _set_up(self) -> None:
        if sum(x is not None for x in (self.clipnorm, self.clipvalue, self.global_clipnorm)) > 1:
            raise UsageError("Give only one of clipnorm, clipvalue and global_clipnorm.")
        self.name = self.name or auto_name(type(self).__name__)
        self.iterations = new_weight(self.name, "iteration", (), "zeros", "int64")
        self._rule = self._make_rule()

    def __setattr__(self, name: str, value: Any) -> None:
        """A callback may change a setting, such as the momentum, between steps."""
        super().__setattr__(name, value)
        if name in self._settings and name != "learning_rate" and "_rule" in vars(self):
            before, self._rule = self._rule, self._make_rule()
            if len(before.remembers) == len(self._rule.remembers):
                self._rule.memory = before.memory

    def _make_rule(self) -> Rule:
        raise UsageError("teachflow's optimizers cannot be extended.", "Update with assign_sub.")

    def apply_gradients(self, grads_and_vars: Iterable[Any]) -> Any:
        """Take one step, from pairs of a gradient and its variable."""
        pairs = list(grads_and_vars)
        if not all(isinstance(p, tuple | list) and isinstance(p[-1], Variable) for p in pairs):
            raise WrongTypeError(
                "apply_gradients takes pairs of a gradient and its tf.Variable.",
                "Write zip(gradients, variables). `w = w - step` makes a tensor of a variable.",
            )
        missing = [variable for gradient, variable in pairs if gradient is None]
        if not pairs:
            fix = "A model has variables once it is called, and a zip can be read only once."
            raise UsageError("apply_gradients got no variables.", fix)
        if len(missing) == len(pairs):
            problem, fix = why_none(missing)
            raise UsageError(f"No gradients provided for any variable. {problem}", fix)
        if missing:
            note_quirk(" ".join(why_none(missing)))
        with tapes.emptied(), within(phase="update"):
            self._step([(v, g) for g, v in pairs if g is not None])
        return self.iterations

    def apply(self, grads: Any, trainable_variables: Any) -> Any:
        return self.apply_gradients(zip(grads, trainable_variables, strict=True))

    def minimize(self, loss: Any, var_list: Any, tape: Any = None) -> Any:
        """Keras 2's: `loss` is a function with no arguments, or a tensor on this tape."""
        if callable(loss):
            with GradientTape() as tape:
                loss = loss()
        elif tape is None:
            raise UsageError("minimize needs a function that computes the loss, or else a tape.")
        variables = list(var_list() if callable(var_list) else var_list)
        return self.apply(tape.gradient(loss, variables), variables)

    @one_step
    def _step(self, pairs: Any) -> None:
        gradients = [(variable, unwrap(g, variable.dtype)) for variable, g in pairs]
        cells = [variable._cell for variable, _ in gradients]
        check_gradients(cells, [g for _, g in gradients], "Keep both lists in the same order.")
        with unobserved(), operator("learning_rate"):
            rate = unwrap(self.learning_rate)
            self.iterations.assign_add(1)
            shared = self._shared(floats(self.iterations, "float32"))

        def rule(cell: Cell, gradient: Tensor, rate: Any) -> None:
            more = [floats(x, cell.dtype) for x in shared]
            with operator(type(self).__name__.lower()):
                self._update(cell, gradient, rate, [*self._rule.memory_of(cell), *more])

        decay = self.weight_decay or 0.0
        updates = [Update(v._cell, g, rate, rule, weight_decay=decay) for v, g in gradients]
        is_clipped = self.clipnorm or self.clipvalue or self.global_clipnorm
        for variable, gradient in pairs:
            if isinstance(gradient, IndexedSlices) and not is_clipped:
                self._square_each_use(variable._cell, gradient)
        apply_updates(updates, self._clipped if is_clipped else None)
        for variable, _ in gradients:
            if constraint := vars(variable).get("constraint"):
                variable.assign(constraint(variable.read_value()))

    def _square_each_use(self, cell: Cell, gradient: IndexedSlices) -> None:
        """For a row that a batch looks up twice, Keras averages g₁² + g₂², and not (g₁ + g₂)²."""
        place, kept, fraction = self._mean_square()
        if kept:
            with unobserved():
                each = scatter_nd(gradient.indices[:, None], gradient.values**2, cell.shape)
                memory, total = self._rule.memory_of(cell)[place], unwrap(gradient)
                memory.bind(memory + fraction / kept * (unwrap(each) - total * total))

    def _mean_square(self) -> tuple[int, float, float]:
        """Its place in the memory, and the factors of its old value and of the new square."""
        return 0, 0, 0

    def _shared(self, step: Tensor) -> list[Tensor]:
        """What the rule reads besides its memory, the same for every weight."""
        return []

    def _update(self, cell: Cell, gradient: Tensor, rate: Any, memory: list[Any]) -> None:
        self._rule(cell, gradient, rate, memory)

    def _clipped(self, gradients: list[Tensor]) -> list[Tensor]:
        if self.clipvalue:
            return clipping.clip_by_value(gradients, -self.clipvalue, self.clipvalue)
        if self.clipnorm:
            return [clipping.clip_by_norm([g], self.clipnorm)[0] for g in gradients]
        return clipping.clip_by_norm(gradients, self.global_clipnorm or 0)

    def _learning_rates(self) -> list[LearningRate]:
        return [LearningRate(self._rate._cell if is_tensor(self._rate) else self._rate)]

    def build(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            self._rule.memory_of(variable._cell)

    @property
    def built(self) -> bool:
        return bool(self._rule.memory)

    def _cells(self, weights: Any = None) -> list[Cell]:
        """Its state, in the order of a file."""
        cells = self._rule.memory if weights is None else [weight._cell for weight in weights]
        own = [x._cell for x in (self.iterations, self._rate) if is_tensor(x)]
        return own + self._memory([self._rule.memory_of(cell) for cell in cells])

    def _memory(self, memories: list[list[Cell]]) -> list[Cell]:
        return [cell for memory in memories for cell in memory]

    @property
    def variables(self) -> list[Any]:
        return [wrap(cell.read()) for cell in self._cells()]

    def get_config(self) -> dict[str, Any]:
        rate = number_in(self._rate._cell) if is_tensor(self._rate) else serialize(self._rate)
        return super().get_config() | {"learning_rate": rate}

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "keras.Optimizer", name)


class SGD(Optimizer):
    learning_rate: Any = _Rate(0.01)
    momentum: float = 0.0
    nesterov: bool = False

    def _make_rule(self) -> Rule:
        return rules.momentum(self.momentum, self.nesterov) if self.momentum else rules.sgd()

    def _update(self, cell: Cell, gradient: Tensor, rate: Any, memory: list[Any]) -> None:
        if self.momentum:  # Keras's velocity is a sum of steps, each with the rate of its time
            gradient, rate = -rate * gradient, ops.fill([], -1, cell.dtype)
        self._rule(cell, gradient, rate, memory)


class RMSprop(Optimizer):
    learning_rate: Any = _Rate()
    rho: float = 0.9
    momentum: float = 0.0
    epsilon: float = 1e-7
    centered: bool = False

    def _make_rule(self) -> Rule:
        return rules.rmsprop(self.rho, self.epsilon or 1e-7, self.momentum, self.centered)

    def _mean_square(self) -> tuple[int, float, float]:
        return 1, self.rho, 1 - self.rho

    def _memory(self, memories: list[list[Cell]]) -> list[Cell]:
        used = [1] + [0] * bool(self.momentum) + [2] * self.centered
        return [memory[place] for place in used for memory in memories]


class Adagrad(Optimizer):
    learning_rate: Any = _Rate()
    initial_accumulator_value: float = 0.1
    epsilon: float = 1e-7

    def _make_rule(self) -> Rule:  # Keras's epsilon is under the root
        return rules.adagrad(0, self.initial_accumulator_value + self.epsilon)

    def _mean_square(self) -> tuple[int, float, float]:
        return 0, 1, 1


class Adadelta(Optimizer):
    learning_rate: Any = _Rate()
    rho: float = 0.95
    epsilon: float = 1e-7

    def _make_rule(self) -> Rule:
        memory = Memory("mean_square"), Memory("mean_square_step")
        return Rule(composed.adadelta, *memory, rho=self.rho, epsilon=self.epsilon)

    def _mean_square(self) -> tuple[int, float, float]:
        return 0, self.rho, 1 - self.rho


class Adam(Optimizer):
    learning_rate: Any = _Rate()
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-7
    _: KW_ONLY
    _formula: ClassVar[Any] = None

    def _make_rule(self) -> Rule:
        adam = rules.adam(self.beta_1, self.beta_2, self.epsilon or 1e-7)
        return Rule(type(self)._formula or adam.op, *adam.remembers[:2], **adam.settings)

    def _shared(self, step: Tensor) -> list[Tensor]:
        return [self.beta_1**step, self.beta_2**step]

    def _mean_square(self) -> tuple[int, float, float]:
        return 1, self.beta_2, 1 - self.beta_2


class AdamW(Adam):
    learning_rate: Any = _Rate()
    weight_decay: float = 0.004


class Adamax(Adam):
    _formula = composed.adamax

    def _shared(self, step: Tensor) -> list[Tensor]:
        return [step]

    _mean_square = Optimizer._mean_square


class Nadam(Adam):
    _formula = composed.nadam

    def _set_up(self) -> None:
        super()._set_up()
        self._product = new_weight(self.name, "product", (), "ones", "float32")

    def _shared(self, step: Tensor) -> list[Tensor]:
        self._product.assign(self._product * composed.nadam_momentum(step, self.beta_1))
        return [step, unwrap(self._product)]

    def _memory(self, memories: list[list[Cell]]) -> list[Cell]:
        return [*super()._memory(memories), self._product._cell]


publish_family(globals())
