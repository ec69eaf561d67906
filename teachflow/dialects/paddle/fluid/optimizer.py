"""What does `minimize` append? The backward pass, clipping, weight decay, and the updates."""

from collections.abc import Iterable, Mapping
from typing import Any

from teachflow.core.arguments import non_negative
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.grouping import within
from teachflow.core.history import tracking
from teachflow.core.journal import all_or_nothing, change
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Spec, Tensor
from teachflow.core.variable import Variable as CoreVariable
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import (
    checked_variables,
    initialize,
    new_variable,
    one_operator,
)
from teachflow.dialects.paddle.fluid._eager import restore
from teachflow.dialects.paddle.fluid._eager_schedule import EagerSchedule, saved_step
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.backward import append_backward, program_of
from teachflow.dialects.paddle.fluid.clip import GradientClipBase
from teachflow.dialects.paddle.fluid.initializer import Constant
from teachflow.dialects.paddle.fluid.regularizer import WeightDecayRegularizer
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.ops import cast
from teachflow.training import optimizers as core
from teachflow.training.rates import rate_in, set_rate_in
from teachflow.watching.steps import steps

__all__ = [
    "SGD", "Adagrad", "AdagradOptimizer", "Adam", "AdamOptimizer", "Momentum", "MomentumOptimizer",
    "Optimizer", "RMSProp", "RMSPropOptimizer", "SGDOptimizer",
]  # fmt: skip

Pairs = list[tuple[Any, Any]]  # (parameter, gradient)


class Optimizer:
    """Holds a core optimizer, the `rule`, and keeps what that remembers in Fluid variables."""

    def __init__(
        self,
        rule: core.Optimizer,
        learning_rate: Any,
        parameter_list: Iterable[Variable] | None,
        regularization: WeightDecayRegularizer | None,
        grad_clip: GradientClipBase | None,
        name: str | None,
    ) -> None:
        self._schedule = learning_rate if isinstance(learning_rate, EagerSchedule) else None
        if not isinstance(learning_rate, Variable | EagerSchedule):
            non_negative("learning_rate", learning_rate)
        if not isinstance(regularization, WeightDecayRegularizer | None):
            raise WrongTypeError(
                "regularization needs, for example, fluid.regularizer.L2Decay(0.01)."
            )
        if not isinstance(grad_clip, GradientClipBase | None):
            raise WrongTypeError(
                "grad_clip needs, for example, fluid.clip.GradientClipByNorm(1.0)."
            )
        if _program.in_dygraph_mode() and parameter_list is None:
            raise UsageError(
                "In dygraph mode an optimizer must be told what to train.",
                "Pass parameter_list=model.parameters().",
            )
        if callable(parameter_list):
            raise WrongTypeError(
                "parameter_list needs a list.", "Write model.parameters(), with ()."
            )
        self._rule, self._learning_rate = rule, learning_rate
        self._parameters = None if parameter_list is None else list(parameter_list)
        self.regularization, self._grad_clip = regularization, grad_clip
        self._prefix = f"{name}_" if name else ""
        self._state: dict[str, Variable] = {}
        self._rates: dict[_program.Program, Variable] = {}
        vars(rule)["_new_memory"] = self._new_memory

    @all_or_nothing
    def minimize(
        self,
        loss: Variable,
        startup_program: _program.Program | None = None,
        parameter_list: Iterable[Any] | None = None,
        no_grad_set: Any = None,
    ) -> tuple[list[_program.Operator], Pairs]:
        """Make each run take one step; in dygraph mode, take one now, after `loss.backward()`."""
        pairs = self.backward(loss, startup_program, parameter_list, no_grad_set)
        if _program.in_dygraph_mode():
            return self.apply_gradients(pairs), pairs
        with program_of(loss, startup_program):
            return self.apply_gradients(pairs), pairs

    def backward(
        self,
        loss: Variable,
        startup_program: _program.Program | None = None,
        parameter_list: Iterable[Any] | None = None,
        no_grad_set: Any = None,
    ) -> Pairs:
        """The first half of `minimize`: each parameter with its gradient."""
        checked_variables("minimize", [loss])
        chosen = self._parameters if parameter_list is None else list(parameter_list)
        if _program.in_dygraph_mode():
            refuse_unless_default("minimize in dygraph mode", no_grad_set=(no_grad_set, None))
            return _gradients_left_by_backward(chosen or [])
        if loss.shape != (1,):
            raise ShapeError(
                f"minimize needs one number, but {loss.name!r} has shape {list(loss.shape)}.",
                "Average it first: fluid.layers.mean(loss).",
            )
        pairs = append_backward(loss, chosen, no_grad_set)
        if not pairs:
            note_quirk(f"{loss.name!r} depends on no trainable parameter, so nothing will train.")
        return pairs

    @all_or_nothing
    def apply_gradients(self, params_grads: Pairs) -> list[_program.Operator]:
        """The second half of `minimize`. Returns the operators that it appended."""
        pairs = sorted(params_grads, key=lambda pair: pair[0].name)
        block = _program.default_main_program().global_block()
        before = len(block._block.nodes)
        with _program.building(), within(phase="update"), tracking(False):
            about_to_step(self)
            gradients = [gradient._read() for _, gradient in pairs]
            if self._grad_clip and pairs:
                with one_operator("clip"):
                    gradients = self._grad_clip._apply(gradients)
            for (parameter, _), gradient in zip(pairs, gradients):
                regularizer = parameter.regularizer or self.regularization
                if regularizer:
                    with one_operator("weight_decay"):
                        gradient = regularizer._apply(gradient, parameter._read())
                self._rule._step(parameter._cell, gradient, self._rate_for(parameter))
        if self._schedule:
            change(self._schedule, step_num=self._schedule.step_num + 1)
        return [_program.Operator(step) for step in steps(block._block.nodes[before:])]

    def clear_gradients(self) -> None:
        for parameter in self._parameters or ():
            parameter.clear_gradient()

    def state_dict(self) -> dict[str, Any]:
        """What it remembers about each parameter, by variable name."""
        return {**self._state, **(self._schedule.state_dict() if self._schedule else {})}

    def set_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Go on from a saved `state_dict`, in dygraph mode."""
        if not _program.in_dygraph_mode():
            raise UsageError("set_dict is for dygraph mode.", "Use fluid.io.load_persistables.")
        for parameter in self._parameters or ():
            if parameter.trainable:
                self._rule._memory_of(parameter._cell)
        step = saved_step(state_dict) if self._schedule else 0
        restore(self._state, state_dict)
        if self._schedule:
            change(self._schedule, step_num=step)

    def current_step_lr(self) -> float:
        return float(self._learning_rate)

    @property
    def _fixed_rate(self) -> float | None:
        variables = self._rate_variables()
        return rate_in(variables[-1]) if variables else self._plain_rate()

    @_fixed_rate.setter
    def _fixed_rate(self, rate: float) -> None:
        if self._plain_rate() is not None:
            self._learning_rate = rate
        for variable in self._rate_variables():
            set_rate_in(variable, rate)

    def _plain_rate(self) -> float | None:
        is_plain = not isinstance(self._learning_rate, Variable | EagerSchedule)
        return float(self._learning_rate) if is_plain else None

    def _rate_variables(self) -> list[CoreVariable]:
        given = [self._learning_rate] if isinstance(self._learning_rate, Variable) else []
        return [variable._cell for variable in given or self._rates.values()]

    def _rate_for(self, parameter: Any) -> Tensor:
        variable, program = self._learning_rate, _program.default_main_program()
        if not isinstance(variable, Variable | EagerSchedule):
            if program not in self._rates:
                spec = Spec((1,), parameter._cell.dtype)
                self._rates[program] = _lasting("learning_rate", spec, variable)
            variable = self._rates[program]
        rate = self._schedule.rate() if self._schedule else variable._read()
        factor = parameter.optimize_attr["learning_rate"]
        with one_operator("scale"):
            rate = (
                rate if rate.dtype == parameter._cell.dtype else cast(rate, parameter._cell.dtype)
            )
            return rate if factor == 1 else rate * factor

    def _new_memory(self, name: str, spec: Spec, start: float) -> CoreVariable:
        variable = _lasting(self._prefix + name, spec, start)
        variable._trained = self._parameters or ()
        self._state[variable.name] = variable
        return variable._cell


def _lasting(stem: str, spec: Spec, start: float) -> Variable:
    variable = new_variable(unique_name.generate(stem), spec, persistable=True)
    initialize(variable, Constant(start))
    variable.stop_gradient = True
    return variable


def _gradients_left_by_backward(parameters: list[Any]) -> Pairs:
    pairs = []
    for parameter in parameters:
        gradient = parameter._cell.gradient
        if parameter.trainable and not parameter.stop_gradient and gradient is not None:
            holder = new_variable(f"{parameter.name}@GRAD", gradient.spec)
            pairs.append((parameter, holder._bind(gradient)))
    if not pairs:
        raise UsageError(
            "No parameter has a gradient yet.", "Call loss.backward() before minimize."
        )
    return pairs


class SGD(Optimizer):
    def __init__(
        self, learning_rate: Any, parameter_list: Any = None, regularization: Any = None,
        grad_clip: Any = None, name: str | None = None,
    ) -> None:  # fmt: skip
        super().__init__(core.SGD(), learning_rate, parameter_list, regularization, grad_clip, name)


class Momentum(Optimizer):
    def __init__(
        self, learning_rate: Any, momentum: float, parameter_list: Any = None,
        use_nesterov: bool = False, regularization: Any = None, grad_clip: Any = None,
        name: str | None = None,
    ) -> None:  # fmt: skip
        rule = core.Momentum(momentum=momentum, nesterov=use_nesterov)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class Adam(Optimizer):
    def __init__(
        self, learning_rate: Any = 0.001, beta1: float = 0.9, beta2: float = 0.999,
        epsilon: float = 1e-8, parameter_list: Any = None, regularization: Any = None,
        grad_clip: Any = None, name: str | None = None, lazy_mode: bool = False,
    ) -> None:  # fmt: skip
        refuse_unless_default("Adam", lazy_mode=(lazy_mode, False))
        rule = core.Adam(beta1=beta1, beta2=beta2, epsilon=epsilon)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class Adagrad(Optimizer):
    def __init__(
        self, learning_rate: Any, epsilon: float = 1e-6, parameter_list: Any = None,
        regularization: Any = None, grad_clip: Any = None, name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:  # fmt: skip
        rule = core.Adagrad(epsilon=epsilon, initial_total=initial_accumulator_value)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class RMSProp(Optimizer):
    def __init__(
        self, learning_rate: Any, rho: float = 0.95, epsilon: float = 1e-6, momentum: float = 0.0,
        centered: bool = False, parameter_list: Any = None, regularization: Any = None,
        grad_clip: Any = None, name: str | None = None,
    ) -> None:  # fmt: skip
        rule = core.RMSProp(rho=rho, epsilon=epsilon, momentum=momentum, centered=centered)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


SGDOptimizer, MomentumOptimizer, AdamOptimizer = SGD, Momentum, Adam
AdagradOptimizer, RMSPropOptimizer = Adagrad, RMSProp
publish(globals())
