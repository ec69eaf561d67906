"""An optimizer in MindSpore: a Cell that is called with gradients, and takes one step.

>>> from teachflow.dialects.mindspore import Parameter, Tensor, nn
>>> w = Parameter(Tensor([1.0]), name="w")
>>> _ = nn.SGD([w], learning_rate=0.25)([Tensor([2.0])])  # a gradient for each parameter
>>> print(w.asnumpy())
[0.5]

All that it remembers is in Parameters, so a checkpoint has it. The rules are the core's.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative
from teachflow.core.errors import OutOfRangeError, UsageError, WrongTypeError
from teachflow.core.grouping import operator, within
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor, as_type, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.surface import note_quirk
from teachflow.training import clipping
from teachflow.training.rates import LearningRate, number_in
from teachflow.training.rules import Rule
from teachflow.training.updating import Update, Updater, apply_updates, check_gradients, one_step
from teachflow_kernels.arrays import array_module

Rules = Iterable[Callable[..., None]]  # one for each parameter

_GROUP_KEYS = ("params", "lr", "weight_decay", "grad_centralization")


class _Treatment(NamedTuple):
    """What one group of parameters gets."""

    rate: Any  # a Parameter with one rate or one for each step, or a Cell that computes it
    decay: float
    centralize: bool = False


class Optimizer(Cell, Updater):
    """The base of optimizers. `parameters` is a list of Parameters, or of dicts that group them."""

    _decays_gradients = True

    def __init__(
        self,
        learning_rate: Any,
        parameters: Any,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(auto_prefix=False)
        items = _listed(parameters)
        self.weight_decay = non_negative("weight_decay", weight_decay)
        self.loss_scale = non_negative("loss_scale", loss_scale)
        if not loss_scale:
            raise UsageError("Gradients are divided by loss_scale, so it cannot be 0.")
        self.global_step = remembered(np.zeros(1, "int32"), "global_step")
        self.is_group = isinstance(items[0], dict)
        self.is_group_lr = self.is_group and any("lr" in _checked_group(g) for g in items)
        usual = _Treatment(_rate(learning_rate, "learning_rate"), self.weight_decay)
        if self.is_group:
            pairs = _grouped(items, usual)
        else:  # batch norm's scale and shift are spared the decay
            spared = usual._replace(decay=0.0)
            pairs = [
                (p, spared if "gamma" in p.name or "beta" in p.name else usual)
                for p in ParameterTuple(items)
            ]
        self.parameters = ParameterTuple(parameter for parameter, _ in pairs)
        self._treatments = [treatment for _, treatment in pairs]
        _refuse_repeats(self.parameters)
        rates = [treatment.rate for treatment in self._treatments]
        self.learning_rate = tuple(rates) if self.is_group_lr else usual.rate

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "learning_rate" and not isinstance(vars(self).get(name), Parameter):
            rates = value if self.is_group_lr and isinstance(value, list | tuple) else [value]
            count = len(self.parameters) if self.is_group_lr else 1
            if len(rates) != count or not all(isinstance(r, Parameter | Cell) for r in rates):
                raise WrongTypeError(
                    f"This optimizer's learning_rate is {count} Parameters or schedules, so a "
                    f"{type(value).__name__} like this cannot take its place.",
                    "Call set_data on a rate that is a Parameter, or make a new optimizer.",
                )
            if self.is_group_lr:  # as attributes, they get into checkpoints
                value = tuple(rates)
                self._group_rates = ParameterTuple(r for r in rates if isinstance(r, Parameter))
        super().__setattr__(name, value)

    def _assumptions_(self) -> tuple[Any, ...]:
        momentum = vars(self).get("momentum")  # a setting of the update op, and not an input
        return *super()._assumptions_(), isinstance(momentum, Parameter) and as_setting(momentum)

    @one_step
    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        return super().__call__(*inputs, **keywords)

    def construct(self, gradients: Any) -> bool:
        fix = "Take them with value_and_grad(f, None, optimizer.parameters)."
        check_gradients(self.parameters, gradients, fix)
        gradients = [wrap(as_type(unwrap(g), p.dtype)) for p, g in zip(self.parameters, gradients)]
        with within(phase="update"):
            rates = self._rates_now()
            gradients = self.decay_weight(gradients) if self._decays_gradients else gradients
            gradients = map(unwrap, self.scale_grad(self.gradients_centralization(gradients)))
            variables = [parameter._variable for parameter in self.parameters]
            apply_updates(list(map(Update, variables, gradients, rates, self._rules())))
            with operator("next_step"):
                self.global_step._assign(self.global_step._core + 1)
        return True

    def get_lr(self) -> Any:
        """The rate of the coming step. If groups have their own, one for each parameter."""
        pairs = zip(self._rates(), self._rates_now())
        rates = tuple(rate if _is_fixed(rate) else wrap(now) for rate, now in pairs)
        return rates if self.is_group_lr else rates[0]

    def decay_weight(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """Add each parameter's decay to its gradient, which is still `loss_scale` too large."""
        result = list(gradients)
        for i, (parameter, treatment) in enumerate(zip(self.parameters, self._treatments)):
            if decay := treatment.decay * self.loss_scale:
                with operator("weight_decay"):
                    result[i] = wrap(clipping.l2_decay(unwrap(result[i]), parameter._core, decay))
        return tuple(result)

    def gradients_centralization(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """In the groups that ask for it, take from each unit's gradient its mean."""
        result = list(gradients)
        for i, (parameter, treatment) in enumerate(zip(self.parameters, self._treatments)):
            if not treatment.centralize or parameter.ndim < 2:
                continue
            if parameter.shape[1] % 16:
                note_quirk("MindSpore centralizes only weights whose axis 1 is a multiple of 16.")
                continue
            with operator("centralize"):
                result[i] = wrap(clipping.centralized(unwrap(result[i])))
        return tuple(result)

    def scale_grad(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """Divide the gradients by `loss_scale`."""
        if self.loss_scale == 1:
            return gradients
        with operator("unscale"):
            return tuple(wrap(unwrap(gradient) / self.loss_scale) for gradient in gradients)

    def _rates(self) -> Sequence[Any]:
        given: Any = self.learning_rate
        return tuple(given) if self.is_group_lr else (given,) * len(self.parameters)

    def _rates_now(self) -> list[core.Tensor]:
        distinct = {id(rate): rate for rate in self._rates()}
        with operator("learning_rate"):
            now = {key: _rate_at(rate, self.global_step) for key, rate in distinct.items()}
        return [now[id(rate)] for rate in self._rates()]

    def _learning_rates(self) -> list[LearningRate]:
        rates = self._rates()
        return [LearningRate(r._variable) for r in rates] if all(map(_is_fixed, rates)) else []

    def _rules(self) -> Rules:
        raise UsageError(f"{type(self).__name__} needs a construct(self, gradients) of its own.")

    def _memory(self, prefix: str, rule: Rule, start: float = 0.0) -> ParameterTuple:
        def like(p: Parameter) -> Parameter:
            values = np.full(p.shape, start, rule.working_dtype(p.dtype.dtype))
            return remembered(values, f"{prefix}.{p.name}")

        return ParameterTuple(map(like, self.parameters))


def with_memory(rule: Rule, *kinds: Iterable[Any]) -> Rules:
    """The rule for each parameter, which takes its own item from each kind of memory."""
    for own in zip(*kinds):
        yield partial(rule, memory=[x._variable if isinstance(x, Parameter) else x for x in own])


def remembered(value: Any, name: str) -> Parameter:
    """A Parameter that is not trained, but that a checkpoint keeps."""
    return Parameter(Tensor(value), name, requires_grad=False)


def as_setting(parameter: Parameter) -> float:
    """Its value now, which a checkpoint may have changed."""
    variable = parameter._variable
    if array_module(variable.load()) is not np:
        variable.store(variable.numpy())  # on the host, where no later step waits for it
    return number_in(variable)


def _listed(parameters: Any) -> list[Any]:
    if not isinstance(parameters, Iterable) or isinstance(parameters, Cell | Tensor | dict):
        raise WrongTypeError(
            f"An optimizer needs a list of Parameters, not a {type(parameters).__name__}.",
            "Pass net.trainable_params(), with the brackets.",
        )
    if not (items := list(parameters)):
        raise UsageError(
            "The optimizer was given no parameters, so it has nothing to train.",
            "Keep the layers as attributes of the Cell, or in a CellList, not in a plain list.",
        )
    return items


def _checked_group(group: Any) -> dict[str, Any]:
    keys = set(group) if isinstance(group, dict) else set()
    if keys != {"order_params"} and not {"params"} <= keys <= set(_GROUP_KEYS):
        raise UsageError(
            f"A group of parameters is a dict with 'params', and only these keys: {_GROUP_KEYS}.",
            "Write {'params': [...], 'lr': 0.01}. 'order_params' goes in a dict of its own.",
        )
    return dict(group)


def _grouped(groups: list[Any], usual: _Treatment) -> list[tuple[Parameter, _Treatment]]:
    pairs, order = [], None
    for number, group in enumerate(map(_checked_group, groups)):
        if "order_params" in group:
            order = {id(p): place for place, p in enumerate(group["order_params"])}
            continue
        treatment = _Treatment(
            _rate(group["lr"], f"learning_rate_group_{number}") if "lr" in group else usual.rate,
            non_negative("weight_decay", group.get("weight_decay", usual.decay)),
            group.get("grad_centralization", False),
        )
        pairs += [(p, treatment) for p in ParameterTuple(_listed(group["params"]))]
    if order is None:
        return pairs
    if set(order) != {id(p) for p, _ in pairs}:
        raise UsageError("'order_params' must list exactly the parameters that the groups have.")
    return sorted(pairs, key=lambda pair: order[id(pair[0])])


def _refuse_repeats(parameters: Sequence[Parameter]) -> None:
    name, count = Counter(p.name for p in parameters).most_common(1)[0]
    if count > 1:
        raise UsageError(
            f"The optimizer was given {count} parameters named {name!r}.",
            "List each once. Layers get names of their own as attributes of one Cell.",
        )


def _rate(given: Any, name: str) -> Any:
    if isinstance(given, Cell):
        return given
    values = given.asnumpy().tolist() if isinstance(given, Tensor) else given
    if isinstance(values, Iterable) and not isinstance(values, str):
        return remembered(np.array([non_negative(name, rate) for rate in values], "float32"), name)
    return remembered(np.array(non_negative(name, values), "float32"), name)


def _is_fixed(rate: Any) -> bool:
    return isinstance(rate, Parameter) and not rate.shape


def _rate_at(rate: Any, global_step: Parameter) -> core.Tensor:
    if _is_fixed(rate):
        return unwrap(rate)
    step = ops.reshape(global_step._core, [])
    if isinstance(rate, Cell):
        return unwrap(rate(wrap(step)))
    return ops.take(rate._core, ops.tap(step, partial(_require_a_rate, rate.shape[0])))


def _require_a_rate(count: int, step: Any) -> None:
    if step >= count:
        raise OutOfRangeError(
            f"The list of learning rates has {count}, and this is step {int(step) + 1}.",
            "Give one rate for each step: epochs × dataset.get_dataset_size().",
        )


__all__ = ["Optimizer"]
publish(globals())
