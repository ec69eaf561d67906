"""What is an optimizer in MindSpore? A Cell that is called with gradients, and takes one step.

    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    optimizer(gradients)    # one for each of optimizer.parameters

All that it remembers is in Parameters, so a checkpoint has it. The updates are the core's.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import DTypeError, OutOfRangeError, ShapeError, UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.op import Op
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor, as_type, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops import updates
from teachflow.training import restraints
from teachflow.training.optimizers import checked, update

_GROUP_KEYS = ("params", "lr", "weight_decay", "grad_centralization")


class _Treatment(NamedTuple):
    """What one group of parameters gets."""

    rate: Any  # a Parameter with one rate or one for each step, or a Cell that computes it
    decay: float
    centralize: bool = False


class Optimizer(Cell):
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
        self.weight_decay = checked("weight_decay", weight_decay)
        self.loss_scale = checked("loss_scale", loss_scale)
        if not loss_scale:
            raise UsageError("Gradients are divided by loss_scale, so it cannot be 0.")
        self.global_step = _state(np.zeros(1, "int32"), "global_step")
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
        if self.is_group_lr:  # as attributes, they get into checkpoints
            self._group_rates = ParameterTuple(r for r in rates if isinstance(r, Parameter))

    def construct(self, gradients: Any) -> bool:
        arrived = self._checked(gradients)
        with within(phase="update"):
            rates = self._rates_now()
            self._start_step()
            for i, (parameter, gradient) in enumerate(zip(self.parameters, arrived)):
                rate = as_type(rates[i], parameter.dtype)
                self._step(i, self._prepared(i, gradient), rate)
            with operator("next_step"):
                self.global_step._assign(self.global_step._core + 1)
        return True

    def get_lr(self) -> Any:
        """The rate of the coming step. If groups have their own, one for each parameter."""
        rates = tuple(map(wrap, self._rates_now()))
        return rates if self.is_group_lr else rates[0]

    def _checked(self, gradients: Any) -> list[core.Tensor]:
        count = len(self.parameters)
        if not isinstance(gradients, tuple | list) or len(gradients) != count:
            raise UsageError(
                f"The optimizer needs a tuple of {count} gradients, one for each parameter.",
                "Take them with value_and_grad(f, None, optimizer.parameters).",
            )
        for parameter, gradient in zip(self.parameters, gradients):
            if (shape := unwrap(gradient).shape) != parameter.shape and None not in shape:
                raise ShapeError(
                    f"{parameter.name!r} has shape {parameter.shape}, but its gradient {shape}.",
                    "Give the gradients in the order of optimizer.parameters.",
                )
        return [as_type(unwrap(g), p.dtype) for p, g in zip(self.parameters, gradients)]

    def _rates_now(self) -> list[core.Tensor]:
        distinct = {id(treatment.rate): treatment.rate for treatment in self._treatments}
        with operator("learning_rate"):
            now = {key: _rate_at(rate, self.global_step) for key, rate in distinct.items()}
        return [now[id(treatment.rate)] for treatment in self._treatments]

    def _prepared(self, i: int, gradient: core.Tensor) -> core.Tensor:
        _, decay, centralize = self._treatments[i]
        if self.loss_scale != 1:
            with operator("unscale"):
                gradient = gradient / self.loss_scale
        if decay and self._decays_gradients:
            with operator("weight_decay"):
                gradient = restraints.l2_decay(gradient, self.parameters[i]._core, decay)
        if centralize:
            with operator("centralize"):
                gradient = restraints.centralized(gradient)
        return gradient

    def _start_step(self) -> None:
        """Whatever is done once a step, and not once for each parameter."""

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        raise UsageError(f"{type(self).__name__} needs a construct(self, gradients) of its own.")

    def _update(self, op: Op, i: int, *inputs: Any, **settings: Any) -> None:
        """After the gradient and the rate come the op's memory: Parameters, which it renews."""
        gradient, rate, *memory = (x._variable if isinstance(x, Parameter) else x for x in inputs)
        update(op, self.parameters[i]._variable, gradient, rate, memory, **settings)

    def _memory(self, prefix: str, start: float = 0.0) -> ParameterTuple:
        return ParameterTuple(
            _state(np.full(p.shape, start, p.dtype.dtype), f"{prefix}.{p.name}")
            for p in self.parameters
        )


def _state(value: Any, name: str) -> Parameter:
    return Parameter(Tensor(value), name, requires_grad=False)


def _listed(parameters: Any) -> list[Any]:
    if not isinstance(parameters, Iterable) or isinstance(parameters, Cell | Tensor | dict):
        raise DTypeError(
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
            checked("weight_decay", group.get("weight_decay", usual.decay)),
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
        return _state(np.array([checked(name, rate) for rate in values], "float32"), name)
    return _state(np.array(checked(name, values), "float32"), name)


def _rate_at(rate: Any, global_step: Parameter) -> core.Tensor:
    if isinstance(rate, Parameter) and not rate.shape:
        return rate._core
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


class SGD(Optimizer):
    """Step downhill. With `momentum`, each gradient but the first loses the share `dampening`."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._settings = {"momentum": checked("momentum", momentum), "nesterov": nesterov}
        self.dampening = checked("dampening", dampening)
        if nesterov and (dampening or not momentum):
            raise UsageError("With nesterov=True, momentum must be above 0 and dampening be 0.")
        self.momentum = _state(np.float32(momentum), "momentum")
        self.accum, self.stat = self._memory("accum"), self._memory("stat", 1)

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        if not self._settings["momentum"]:
            return self._update(updates.sgd, i, gradient, rate)
        with operator("dampen"):
            gradient = restraints.dampened(gradient, self.dampening, self.stat[i]._core)
            self.stat[i]._assign(ops.zeros_like(gradient))  # it is 1 only before the first step
        self._update(updates.momentum, i, gradient, rate, self.accum[i], **self._settings)


class Momentum(Optimizer):
    """Gradients add up to a velocity, of which `momentum` survives each step."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any,
        momentum: float,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._settings = {"momentum": checked("momentum", momentum), "nesterov": use_nesterov}
        self.momentum = _state(np.float32(momentum), "momentum")
        self.moments = self._memory("moments")

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        self._update(updates.momentum, i, gradient, rate, self.moments[i], **self._settings)


def _adam_settings(beta1: float, beta2: float, eps: float) -> dict[str, float]:
    betas = {"beta1": checked("beta1", beta1, below=1), "beta2": checked("beta2", beta2, below=1)}
    return betas | {"epsilon": checked("eps", eps)}


class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
        use_lazy: bool = False,
        use_offload: bool = False,
    ) -> None:
        refuse_unless_default(
            "Adam", use_nesterov=(use_nesterov, False), use_amsgrad=(use_amsgrad, False)
        )
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._settings = _adam_settings(beta1, beta2, eps)
        self.beta1_power = _state(np.float32(1), "beta1_power")
        self.beta2_power = _state(np.float32(1), "beta2_power")
        self.moment1, self.moment2 = self._memory("moment1"), self._memory("moment2")

    def _start_step(self) -> None:
        with operator("beta_powers"):  # one pair serves all the parameters
            self.beta1_power._assign(self.beta1_power._core * self._settings["beta1"])
            self.beta2_power._assign(self.beta2_power._core * self._settings["beta2"])

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        powers = [as_type(p._core, rate.dtype) for p in (self.beta1_power, self.beta2_power)]
        memory = self.moment1[i], self.moment2[i], *powers
        self._update(updates.adam, i, gradient, rate, *memory, **self._settings)


class AdamWeightDecay(Optimizer):
    """Adam without the bias correction, whose decay shrinks the weights and not the gradients."""

    _decays_gradients = False

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._settings = _adam_settings(beta1, beta2, eps)
        self.moments1, self.moments2 = self._memory("adam_m"), self._memory("adam_v")

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        memory = self.moments1[i], self.moments2[i]
        settings = self._settings | {"decay": self._treatments[i].decay}
        self._update(updates.adam_weight_decay, i, gradient, rate, *memory, **settings)


class RMSProp(Optimizer):
    """Adagrad with a fading memory. The mean square starts at 1, and `decay` of it survives."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        decay: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        numbers = {"rho": checked("decay", decay), "momentum": checked("momentum", momentum)}
        self._settings = numbers | {"epsilon": checked("epsilon", epsilon), "centered": centered}
        self.mg = self._memory("mean_grad") if centered else None
        self.ms, self.moment = self._memory("mean_square", 1), self._memory("moment")

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        memory = self.moment[i], self.ms[i], self.mg[i] if self.mg else 0.0
        self._update(updates.rmsprop, i, gradient, rate, *memory, **self._settings)


class Adagrad(Optimizer):
    """Each element's step shrinks with the total of its squared gradients, from `accum` up."""

    def __init__(
        self,
        params: Any,
        accum: float = 0.1,
        learning_rate: Any = 0.001,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        refuse_unless_default("Adagrad", update_slots=(update_slots, True))
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.accum = self._memory("accum", checked("accum", accum))

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        self._update(updates.adagrad, i, gradient, rate, self.accum[i], epsilon=1e-8)


__all__ = ["SGD", "Adagrad", "Adam", "AdamWeightDecay", "Momentum", "Optimizer", "RMSProp"]
publish(globals())
