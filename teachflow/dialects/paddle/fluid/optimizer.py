"""Fluid's optimizers. `minimize` appends the backward pass, clipping, decay and the updates."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from teachflow.core.arguments import non_negative
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.journal import change
from teachflow.core.tensor import Spec
from teachflow.core.variable import Variable as CoreVariable
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import checked_variables, initialize, new_variable
from teachflow.dialects.paddle.fluid._eager import restore
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.backward import append_backward, program_of
from teachflow.dialects.paddle.fluid.clip import GradientClipBase, by_parameter
from teachflow.dialects.paddle.fluid.initializer import Constant
from teachflow.dialects.paddle.fluid.layers.schedules import LearningRateDecay, saved_step
from teachflow.dialects.paddle.fluid.regularizer import WeightDecayRegularizer
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.training import rules
from teachflow.training.rates import LearningRate
from teachflow.training.updating import Update, Updater, apply_updates, one_step
from teachflow.watching.steps import steps

__all__ = [
    "SGD", "Adagrad", "AdagradOptimizer", "Adam", "AdamOptimizer", "Momentum", "MomentumOptimizer",
    "Optimizer", "RMSProp", "RMSPropOptimizer", "SGDOptimizer",
]  # fmt: skip

Pairs = list[tuple[Any, Any]]  # (parameter, gradient)


class Optimizer(Updater):
    """Keeps its rate, and what its rule remembers, in Fluid variables."""

    def __init__(
        self,
        rule: rules.Rule,
        learning_rate: Any,
        parameter_list: Iterable[Variable] | None,
        regularization: WeightDecayRegularizer | None,
        grad_clip: GradientClipBase | None,
        name: str | None,
    ) -> None:
        self._schedule = learning_rate if isinstance(learning_rate, LearningRateDecay) else None
        if not isinstance(learning_rate, Variable | LearningRateDecay):
            non_negative("learning_rate", learning_rate)
        if not isinstance(regularization, WeightDecayRegularizer | None):
            raise WrongTypeError("regularization is, for example, fluid.regularizer.L2Decay(0.01).")
        if not isinstance(grad_clip, GradientClipBase | None):
            raise WrongTypeError("grad_clip is, for example, fluid.clip.GradientClipByNorm(1.0).")
        if _program.in_dygraph_mode() and parameter_list is None:
            raise UsageError(
                "In dygraph mode an optimizer must be told what to train.",
                "Pass parameter_list=model.parameters().",
            )
        if callable(parameter_list):
            raise WrongTypeError("parameter_list is a list.", "Write model.parameters(), with ().")
        self._rule, self._learning_rate = rule, learning_rate
        self._parameters = None if parameter_list is None else list(parameter_list)
        self.regularization, self._grad_clip = regularization, grad_clip
        self._prefix = f"{name}_" if name else ""
        self._state: dict[str, Variable] = {}
        self._rates: dict[_program.Program, Variable] = {}
        rule.new_variable = self._new_memory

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

    def apply_gradients(self, params_grads: Pairs) -> list[_program.Operator]:
        """The second half of `minimize`. Returns the operators that it appended."""
        pairs = sorted(params_grads, key=lambda pair: pair[0].name)
        program = _program.default_main_program()
        if pairs and program not in self._rates:
            self._rates[program] = self._new_rate(pairs[0][0]._cell.dtype)
        before = len(program._core.nodes)
        with _program.building():
            self._take_step(pairs, self._rates.get(program))
        return [_program.Operator(step) for step in steps(program._core.nodes[before:])]

    @one_step
    def _take_step(self, pairs: Pairs, rate: Any) -> None:
        updates = [
            Update(
                parameter._cell,
                gradient._read(),
                rate._read(),
                self._rule,
                parameter.optimize_attr["learning_rate"],
                parameter.regularizer or self.regularization,
            )
            for parameter, gradient in pairs
        ]
        clips = [parameter.gradient_clip_attr for parameter, _ in pairs]
        apply_updates(
            updates, self._grad_clip or (partial(by_parameter, clips) if any(clips) else None)
        )
        if self._schedule:
            self._schedule._advance()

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
                self._rule.memory_of(parameter._cell)
        step = saved_step(state_dict) if self._schedule else 0
        restore(self._state, state_dict)
        if self._schedule:
            change(self._schedule, step_num=step)

    def current_step_lr(self) -> float:
        fixed = self._fixed_rate if _program.in_dygraph_mode() else None
        return float(self._learning_rate) if fixed is None else fixed

    def _learning_rates(self) -> list[LearningRate]:
        return [] if self._schedule else [LearningRate(v._cell) for v in self._rates.values()]

    def _new_rate(self, dtype: Any) -> Any:
        """Each Program saves its own variables, so each gets one for a rate that is a number."""
        given = self._learning_rate
        is_number = not isinstance(given, Variable | LearningRateDecay)
        return _lasting("learning_rate", Spec((1,), dtype), given) if is_number else given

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
        raise UsageError("No parameter has a gradient yet.", "Call loss.backward() first.")
    return pairs


class SGD(Optimizer):
    def __init__(
        self, learning_rate: Any, parameter_list: Any = None, regularization: Any = None,
        grad_clip: Any = None, name: str | None = None,
    ) -> None:  # fmt: skip
        rule = rules.sgd()
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class Momentum(Optimizer):
    def __init__(
        self, learning_rate: Any, momentum: float, parameter_list: Any = None,
        use_nesterov: bool = False, regularization: Any = None, grad_clip: Any = None,
        name: str | None = None,
    ) -> None:  # fmt: skip
        rule = rules.momentum(momentum, use_nesterov)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class Adam(Optimizer):
    def __init__(
        self, learning_rate: Any = 0.001, beta1: float = 0.9, beta2: float = 0.999,
        epsilon: float = 1e-8, parameter_list: Any = None, regularization: Any = None,
        grad_clip: Any = None, name: str | None = None, lazy_mode: bool = False,
    ) -> None:  # fmt: skip
        refuse_unless_default("Adam", lazy_mode=(lazy_mode, False))
        rule = rules.adam(beta1, beta2, epsilon)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class Adagrad(Optimizer):
    def __init__(
        self, learning_rate: Any, epsilon: float = 1e-6, parameter_list: Any = None,
        regularization: Any = None, grad_clip: Any = None, name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:  # fmt: skip
        rule = rules.adagrad(epsilon, initial_accumulator_value)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


class RMSProp(Optimizer):
    def __init__(
        self, learning_rate: Any, rho: float = 0.95, epsilon: float = 1e-6, momentum: float = 0.0,
        centered: bool = False, parameter_list: Any = None, regularization: Any = None,
        grad_clip: Any = None, name: str | None = None,
    ) -> None:  # fmt: skip
        rule = rules.rmsprop(rho, epsilon, momentum, centered)
        super().__init__(rule, learning_rate, parameter_list, regularization, grad_clip, name)


SGDOptimizer, MomentumOptimizer, AdamOptimizer = SGD, Momentum, Adam
AdagradOptimizer, RMSPropOptimizer = Adagrad, RMSProp
publish(globals())
