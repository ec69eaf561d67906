"""RNN cells, each one step written with layers, and `rnn`, which runs one over a padded batch."""

from dataclasses import replace
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid import unique_name
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.arithmetic import elementwise_mul, matmul, sigmoid, tanh
from teachflow.dialects.paddle.fluid.layers.inputs import fill_constant_batch_size_like
from teachflow.dialects.paddle.fluid.layers.recurrences import StaticRNN
from teachflow.dialects.paddle.fluid.layers.sequences import sequence_mask
from teachflow.dialects.paddle.fluid.layers.shaping import (
    cast,
    concat,
    reverse,
    shape,
    split,
    transpose,
)
from teachflow.dialects.paddle.fluid.param_attr import to_param_attr
from teachflow.graphs.nests import leaves, map_structure, refill

__all__ = ["GRUCell", "LSTMCell", "RNNCell", "rnn"]


class RNNCell:
    """Subclass it, and write `call(inputs, states)`, which returns (outputs, next states)."""

    def call(self, inputs: Any, states: Any, **kwargs: Any) -> Any:
        raise UsageError(f"{type(self).__name__} has no call.", "Write call(self, inputs, states).")

    def __call__(self, inputs: Any, states: Any, **kwargs: Any) -> Any:
        return self.call(inputs, states, **kwargs)

    @property
    def state_shape(self) -> Any:
        raise UsageError(f"{type(self).__name__} has no state_shape.", "Give it initial states.")

    def get_initial_states(
        self, batch_ref: Any, shape: Any = None, dtype: Any = "float32", init_value: float = 0,
        batch_dim_idx: int = 0,
    ) -> Any:  # fmt: skip
        """A constant for each state. `shape` is a list of sizes, or a list of such lists."""
        shape, like = self.state_shape if shape is None else shape, leaves(batch_ref)[0]
        if not isinstance(shape[0], int):
            settings = dtype, init_value, batch_dim_idx
            return [self.get_initial_states(like, each, *settings) for each in shape]
        sizes = shape if shape[0] == -1 else [-1, *shape]
        return fill_constant_batch_size_like(like, sizes, dtype, init_value, batch_dim_idx)


class _Gated(RNNCell):
    def __init__(
        self, hidden_size: int, attrs: Any, gate: Any, activation: Any, dtype: Any, name: str
    ) -> None:
        self.hidden_size, self._attrs, self._dtype = hidden_size, attrs, dtype
        self._gate, self._activation = gate or sigmoid, activation or tanh
        self._layer = Builder("cell", unique_name.generate(name))
        self._parameters: dict[str, list[Variable]] = {}

    def _affine(self, x: Variable, h: Variable, blocks: int, suffix: str = "") -> Variable:
        """[x, h] @ weight + bias. The first call makes them, once the width of x is known."""
        joined, width = concat([x, h], 1), blocks * self.hidden_size
        if suffix not in self._parameters:
            attrs = [
                replace(a, name=a.name and a.name + suffix) for a in map(to_param_attr, self._attrs)
            ]
            self._parameters[suffix] = [
                self._layer.parameter(attrs[0], [joined.shape[1], width], self._dtype),
                self._layer.parameter(attrs[1], [width], self._dtype, is_bias=True),
            ]
        weight, bias = self._parameters[suffix]
        return matmul(joined, weight) + bias


class GRUCell(_Gated):
    def __init__(
        self, hidden_size: int, param_attr: Any = None, bias_attr: Any = None,
        gate_activation: Any = None, activation: Any = None, dtype: Any = "float32",
        name: str = "GRUCell",
    ) -> None:  # fmt: skip
        attrs, name = (param_attr, bias_attr), f"{name}/BasicGRUUnit"
        super().__init__(hidden_size, attrs, gate_activation, activation, dtype, name)

    def call(self, inputs: Any, states: Any) -> Any:  # type: ignore[override]
        reset, update = split(self._gate(self._affine(inputs, states, 2, "_gate")), 2)
        candidate = self._activation(self._affine(inputs, reset * states, 1, "_candidate"))
        hidden = update * states + (1 - update) * candidate
        return hidden, hidden

    @property
    def state_shape(self) -> Any:
        return [self.hidden_size]


class LSTMCell(_Gated):
    def __init__(
        self, hidden_size: int, param_attr: Any = None, bias_attr: Any = None,
        gate_activation: Any = None, activation: Any = None, forget_bias: float = 1.0,
        dtype: Any = "float32", name: str = "LSTMCell",
    ) -> None:  # fmt: skip
        attrs, name = (param_attr, bias_attr), f"{name}/BasicLSTMUnit"
        super().__init__(hidden_size, attrs, gate_activation, activation, dtype, name)
        self._forget_bias = forget_bias

    def call(self, inputs: Any, states: Any) -> Any:  # type: ignore[override]
        (hidden, cell), gate, activation = states, self._gate, self._activation
        entry, candidate, forget, output = split(self._affine(inputs, hidden, 4), 4)
        cell = cell * gate(forget + self._forget_bias) + gate(entry) * activation(candidate)
        hidden = activation(cell) * gate(output)
        return hidden, [hidden, cell]

    @property
    def state_shape(self) -> Any:
        return [[self.hidden_size]] * 2


def rnn(
    cell: RNNCell, inputs: Any, initial_states: Any = None, sequence_length: Any = None,
    time_major: bool = False, is_reverse: bool = False, **kwargs: Any,
) -> tuple[Any, Any]:  # fmt: skip
    """The cell's outputs at every step, and its last states. It is given the `kwargs` each time."""
    checked_variables("rnn", leaves(inputs))
    if initial_states is None:
        initial_states = cell.get_initial_states(inputs, batch_dim_idx=int(time_major))
    inputs = inputs if time_major else map_structure(swap_batch_and_time, inputs)
    loop, mask = StaticRNN(), None
    if sequence_length is not None:
        mask = sequence_mask(sequence_length, shape(leaves(inputs)[0])[0], "float32")
        mask = swap_batch_and_time(mask)

    def ordered(x: Variable) -> Variable:
        return reverse(x, 0) if is_reverse else x

    steps = map_structure(ordered, [inputs, mask])
    with loop.step():
        (now, running), states = (
            map_structure(loop.step_input, steps),
            map_structure(loop.carry, initial_states),
        )
        outputs, following = cell.call(now, map_structure(lambda x: x, states), **kwargs)
        for old, new in zip(leaves(states), leaves(following), strict=True):
            loop.update_memory(old, new if running is None else chosen(running, new, old))
        loop.output(*leaves(outputs))
    results = [
        ordered(x) if time_major else swap_batch_and_time(ordered(x)) for x in leaves(loop())
    ]
    return refill(outputs, results), refill(following, leaves(states))


def swap_batch_and_time(x: Variable) -> Variable:
    return transpose(x, [1, 0, *range(2, len(x.shape))])


def chosen(mask: Variable, a: Variable, b: Variable) -> Variable:
    """`a` in the rows where the mask is 1, and `b` where it is 0."""
    mask = cast(mask, a.dtype)
    return elementwise_mul(a, mask, axis=0) + elementwise_mul(b, 1 - mask, axis=0)
