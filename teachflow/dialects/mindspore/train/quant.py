"""Quantization-aware training: a network practises with weights that are rounded to a byte each.

>>> from teachflow.dialects.mindspore import nn, ops
>>> net = convert_quant_network(nn.SequentialCell(nn.Dense(3, 2)))  # then train it a little more
>>> net(ops.ones((1, 3))).shape  # `export` writes it with its weights as bytes
(1, 2)

The rounding itself is in `teachflow/ops/quantization.py`.
"""

from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.source import warn
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor, promoted, unwrap
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.nn import Conv2d, Dense
from teachflow.dialects.mindspore.nn._layer import Layer
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.mindspore.train import _onnx
from teachflow.dialects.surface import refuse_unless_default
from teachflow.files.reading import AnyPath
from teachflow.ops import quantization

_DECAY = 0.9  # the share of an input's old range that outlasts a batch
_FIRST_GUESS = 6.0  # MindSpore's range, each way, for an input that training has not seen


class _Settings(NamedTuple):
    quant_delay: int
    num_bits: int
    per_channel: bool
    symmetric: bool
    narrow_range: bool


class _Rounder(Layer):
    def __init__(self, settings: _Settings) -> None:
        super().__init__()
        self.settings = settings
        self.steps = Parameter(Tensor(0), requires_grad=False) if settings.quant_delay else None

    def _rounded(self, x: core.Tensor, low: core.Tensor, high: core.Tensor) -> core.Tensor:
        delay, bits, _, symmetric, narrow_range = self.settings
        rounded = ops.fake_quantize(x, low, high, bits, symmetric, narrow_range)
        if self.steps is None or not self.training:
            return rounded
        self.steps._assign(unwrap(self.steps) + 1)
        return ops.where(unwrap(self.steps) > delay, rounded, x)

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.settings._asdict().items())


class FakeQuantWeight(_Rounder):
    """Rounds a weight within its own range."""

    def construct(self, weight: Any) -> Any:
        w = unwrap(weight)
        return self._rounded(w, *quantization.value_range(w, self.settings.per_channel))


class FakeQuantInput(_Rounder):
    """Rounds a layer's input within the range that inputs have had in training."""

    def __init__(self, settings: _Settings, dtype: Any) -> None:
        super().__init__(settings)
        self.minq = Parameter(Tensor(0, dtype), requires_grad=False)
        self.maxq = Parameter(Tensor(0, dtype), requires_grad=False)

    def construct(self, input: Any) -> Any:
        x, low, high = promoted(input, self.minq, self.maxq)
        if self.training:
            low, high = quantization.moving_range(x, low, high, _DECAY)
            self.minq._assign(low)
            self.maxq._assign(high)
        unseen = ops.logical_and(low == 0, high == 0)
        low, high = ops.where(unseen, -_FIRST_GUESS, low), ops.where(unseen, _FIRST_GUESS, high)
        return self._rounded(x, low, high)


class _Quantized(Layer):
    def construct(self, x: Any) -> Any:
        return self._with_weight(self.fake_quant_input(x), self.fake_quant_weight(self.weight))


class DenseQuant(_Quantized, Dense):
    """What a Dense becomes."""


class Conv2dQuant(_Quantized, Conv2d):
    """What a Conv2d becomes."""


_QUANTIZED: dict[type, type] = {Dense: DenseQuant, Conv2d: Conv2dQuant}


def convert_quant_network(
    network: Cell,
    bn_fold: bool = True,
    freeze_bn: int = 10_000_000,
    quant_delay: Any = (0, 0),
    num_bits: Any = (8, 8),
    per_channel: Any = (False, False),
    symmetric: Any = (False, False),
    narrow_range: Any = (False, False),
) -> Cell:
    """Have every Dense and Conv2d in `network` round its weight and its input. Changes it in place.

    A setting is one value, or a pair: for the weights, and for the inputs. `bn_fold` and
    `freeze_bn` concern only MindSpore's Conv2dBnAct, which teachflow lacks.
    """
    for_weights, for_inputs = _settings(quant_delay, num_bits, per_channel, symmetric, narrow_range)
    cells = _cells_of(network)
    layers = [cell for cell in cells if type(cell) in _QUANTIZED]
    if not layers and not any(isinstance(cell, _Rounder) for cell in cells):
        raise UsageError(
            f"{type(network).__name__} has no Dense or Conv2d to quantize.",
            "Use nn.Dense or nn.Conv2d themselves. Other layers and subclasses stay float.",
        )
    if not layers:
        raise UsageError(
            f"{type(network).__name__} has no Dense or Conv2d that is not quantized already.",
            "Convert a network only once. To try other settings, convert a copy.deepcopy of it.",
        )
    for layer in layers:
        layer.__class__ = _QUANTIZED[type(layer)]  # so its parameters and its owners stay the same
        layer.fake_quant_weight = FakeQuantWeight(for_weights)
        layer.fake_quant_input = FakeQuantInput(for_inputs, layer.weight.dtype)
        layer.set_train(layer.training)
    return network


def export(
    network: Cell,
    *inputs: Any,
    file_name: AnyPath,
    mean: float = 127.5,
    std_dev: float = 127.5,
    file_format: str = "AIR",
) -> None:
    """Write a converted network with a byte for each weight. The file takes and gives floats."""
    refuse_unless_default("quant.export", mean=(mean, 127.5), std_dev=(std_dev, 127.5))
    rounders = [cell for cell in _cells_of(network) if isinstance(cell, FakeQuantInput)]
    if not rounders:
        raise UsageError(
            f"{type(network).__name__} is not quantized.",
            "Call quant.convert_quant_network on it first, or use mindspore.export.",
        )
    _onnx.export(network, *inputs, file_name=file_name, file_format=file_format)
    if not any(cell.minq.asnumpy() or cell.maxq.asnumpy() for cell in rounders):
        warn(
            "This network has not trained since it was converted, so the file clips each layer's "
            f"input to ±{_FIRST_GUESS:g}. First train it, or call set_train() and pass it a batch."
        )


def _cells_of(network: Any) -> list[Cell]:
    if not isinstance(network, Cell):
        raise WrongTypeError(
            f"Quantizing needs a Cell, not a {type(network).__name__}.",
            "Pass the network itself, and not its class or its Model.",
        )
    return [cell for _, cell in network.cells_and_names()]


def _settings(*given: Any) -> list[_Settings]:
    pairs = map(_pair, _Settings._fields, given)
    for_weights, for_inputs = both = [_Settings(*values) for values in zip(*pairs)]
    for delay, bits, *switches in both:
        quantization.checked_bits(bits)
        whole_number("quant_delay", delay, least=0)
        if not all(isinstance(switch, bool) for switch in switches):
            raise WrongTypeError("per_channel, symmetric and narrow_range are True or False.")
    if for_inputs.per_channel:
        raise UsageError(
            "Only weights can have a range for each channel.", "Write per_channel=(True, False)."
        )
    return [for_weights, for_inputs]


def _pair(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple) else [value]
    if len(values) not in (1, 2):
        raise UsageError(f"{name} is {value!r:.40}.", "Give one value, or two: (weights, inputs).")
    return [values[0], values[-1]]


__all__ = ["convert_quant_network", "export"]
publish(globals())
