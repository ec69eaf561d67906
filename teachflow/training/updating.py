"""One step of any optimizer, in any dialect: clipping, decay, and a rule for each parameter."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.history import untracked
from teachflow.core.journal import all_or_nothing
from teachflow.core.mode import value_guards
from teachflow.core.stepping import Counts, about_to_step
from teachflow.core.tensor import Operand, Tensor
from teachflow.core.variable import Variable, store_together
from teachflow.training.rates import LearningRate

Method = TypeVar("Method", bound=Callable[..., Any])
Clip = Callable[[list[Tensor]], list[Tensor]]


class Update(NamedTuple):
    """How one parameter takes a step."""

    parameter: Variable
    gradient: Tensor
    rate: Operand
    rule: Callable[[Variable, Tensor, Operand], None]  # one of `rules.py`
    rate_factor: float = 1.0
    penalty: Callable[[Tensor, Tensor], Tensor] | None = None  # gradient, weight → new gradient
    weight_decay: float = 0.0  # acts on the weight itself, as in AdamW


@untracked
def apply_updates(updates: Sequence[Update], clip: Clip | None = None) -> None:
    gradients = [update.gradient for update in updates]
    with within(phase="update"):
        if clip and updates:
            with operator("clip"):
                gradients = clip(gradients)
        for update, gradient in zip(updates, gradients):
            parameter = update.parameter
            if update.penalty:
                with operator("weight_decay"):
                    gradient = update.penalty(gradient, parameter.read())
            rate = _rate_of(update)
            if update.weight_decay:
                with operator("weight_decay"):
                    decayed = parameter * (1 - ops.reshape(rate, []) * update.weight_decay)
                decayed.name, decayed.alias = parameter.name, parameter.alias
                parameter.bind(decayed)
            update.rule(parameter, gradient, rate)


def _rate_of(update: Update) -> Operand:
    rate, dtype = update.rate, update.parameter.dtype
    if rate.dtype != dtype or update.rate_factor != 1:
        with operator("scale"):
            rate = rate if rate.dtype == dtype else ops.cast(rate, dtype)
            rate = rate if update.rate_factor == 1 else rate * update.rate_factor
    return rate


def check_gradients(parameters: Sequence[Any], gradients: Any, fix: str) -> None:
    """For gradients that the user has computed: one for each parameter, and of its shape."""
    is_list = isinstance(gradients, tuple | list) and all(g is not None for g in gradients)
    if not is_list or len(gradients) != len(parameters):
        raise UsageError(f"A list of {len(parameters)} gradients is needed, one a parameter.", fix)
    for parameter, gradient in zip(parameters, gradients):
        shape = getattr(gradient, "shape", parameter.shape)
        if shape != parameter.shape and None not in shape:
            raise ShapeError(
                f"{parameter.name!r} has shape {parameter.shape}, but its gradient {shape}.", fix
            )


class Updater:
    """The base of every dialect's optimizers. It answers `core/stepping.py` from their rates."""

    def _learning_rates(self) -> Sequence[LearningRate]:
        raise NotImplementedError

    def _prepare_step(self, counts: Counts) -> None:
        """Called before each step, and so before each run of a Program that takes one."""

    @property
    def _has_schedule(self) -> bool:
        return any(callable(rate.given) for rate in self._learning_rates())

    @property
    def _fixed_rate(self) -> float | None:
        fixed = {rate.fixed for rate in self._learning_rates()}
        return fixed.pop() if len(fixed) == 1 else None

    @_fixed_rate.setter
    def _fixed_rate(self, number: float) -> None:
        for rate in self._learning_rates():
            rate.fix(number)


def one_step(method: Method) -> Method:
    """For the method of an Updater that takes a step: it is announced, and whole or not at all."""

    @all_or_nothing
    @wraps(method)
    def step(optimizer: Updater, /, *args: Any, **kwargs: Any) -> Any:
        value_guards.set(())  # a first step makes its memory, under jit too
        counts = about_to_step(optimizer)
        result = method(optimizer, *args, **kwargs)
        store_together(counts)
        return result

    return cast(Method, step)
