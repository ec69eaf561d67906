"""The primitives that networks are made of and trained with."""

from functools import partial
from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError, UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import promoted, unwrap
from teachflow.dialects.mindspore.ops import _effects, _layers, _losses, _maths
from teachflow.dialects.mindspore.ops._layers import window_pair
from teachflow.dialects.mindspore.ops.primitive import Primitive, primitive
from teachflow.dialects.surface import refuse_unless_default

ReLU, ReLU6 = primitive("ReLU", _layers.relu), primitive("ReLU6", _layers.relu6)
Sigmoid, Tanh = primitive("Sigmoid", _maths.sigmoid), primitive("Tanh", _maths.tanh)
GeLU = primitive("GeLU", lambda x: _layers.gelu(x, "tanh"))
Depend, Print = primitive("Depend", _effects.depend), primitive("Print", _effects.print_)
Partial = primitive("Partial", lambda function, *args: partial(function, *args))
Assign = primitive("Assign", _effects.assign)
AssignAdd = primitive("AssignAdd", _effects.assign_add)
AssignSub = primitive("AssignSub", _effects.assign_sub)
Softmax = primitive("Softmax", _layers.softmax, axis=-1)
LogSoftmax = primitive("LogSoftmax", _layers.log_softmax, axis=-1)
SmoothL1Loss = primitive("SmoothL1Loss", _losses.smooth_l1_loss, beta=1.0, reduction="none")
SigmoidCrossEntropyWithLogits = primitive(
    "SigmoidCrossEntropyWithLogits",
    lambda logits, label: ops.sigmoid_cross_entropy(*_losses.matched(logits, label)),
)


class ControlDepend(Primitive):
    """Asks that `src` run before `dst`. In teachflow operators always run in the order written."""

    depend_mode: int = 0

    def __call__(self, src: Any, dst: Any) -> Any:
        return src


class _ChannelsFirst(Primitive):
    def __post_init__(self) -> None:
        one_of("data_format", vars(self)["data_format"], ["NCHW"], any_case=True)


class BiasAdd(_ChannelsFirst):
    data_format: str = "NCHW"

    def __call__(self, input_x: Any, bias: Any) -> Any:
        return _layers.bias_add(input_x, bias)


class Conv2D(_ChannelsFirst):
    out_channel: int
    kernel_size: Any
    mode: int = 1
    pad_mode: str = "valid"
    pad: Any = 0
    stride: Any = 1
    dilation: Any = 1
    group: int = 1
    data_format: str = "NCHW"

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unless_default("Conv2D", mode=(self.mode, 1))
        _layers.core_padding(self.pad_mode, self.pad)

    def __call__(self, x: Any, weight: Any) -> Any:
        shape, window = unwrap(weight).shape, window_pair("kernel_size", self.kernel_size)
        if (*shape[:1], *shape[2:]) != (self.out_channel, *window):
            raise ShapeError(
                f"Conv2D was set up for {self.out_channel} filters of size {window}, but the "
                f"weight has shape {shape}.",
                "A weight is (out_channel, in_channel, height, width).",
            )
        settings = self.stride, self.pad_mode, self.pad, self.dilation, self.group
        return _layers.conv2d(x, weight, None, *settings)


class _Pool(_ChannelsFirst):
    kernel_size: Any = 1
    strides: Any = 1
    pad_mode: str = "valid"
    data_format: str = "NCHW"
    ksize: Any = None  # these two are the spellings of MindSpore 1.0
    padding: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        size = self.kernel_size if self.ksize is None else self.ksize
        self.kernel_size = window_pair("kernel_size", size)
        self.strides = window_pair("strides", self.strides)
        self.pad_mode = one_of(
            "pad_mode", self.padding or self.pad_mode, ["VALID", "SAME"], any_case=True
        )
        del self.ksize, self.padding


class MaxPool(_Pool):
    def __call__(self, x: Any) -> Any:
        return ops.max_pool2d(unwrap(x), self.kernel_size, self.strides, self.pad_mode)


class AvgPool(_Pool):
    def __call__(self, x: Any) -> Any:
        return ops.average_pool2d(unwrap(x), self.kernel_size, self.strides, self.pad_mode)


class BatchNorm(_ChannelsFirst):
    """Unlike in the layer, `momentum` is the share of the new statistic."""

    is_training: bool = False
    epsilon: float = 1e-5
    momentum: float = 0.1
    data_format: str = "NCHW"

    def __call__(self, input_x: Any, scale: Any, bias: Any, mean: Any, variance: Any) -> Any:
        settings = {"momentum": 1 - self.momentum, "epsilon": self.epsilon}
        done = _layers.normalized(
            input_x, scale, bias, mean, variance, self.is_training, **settings
        )
        return done.out, done.mean, done.variance, done.mean, done.variance


class SoftmaxCrossEntropyWithLogits(Primitive):
    """The loss of each row, and its gradient. The labels are rows of probabilities."""

    def __call__(self, logits: Any, labels: Any) -> Any:
        scores, targets = _losses.matched(logits, labels)
        losses, probabilities = ops.softmax_with_cross_entropy(scores, targets)
        return losses, probabilities - targets


class SGD(Primitive):
    """One step, in place. `stat` is 1 until the first step, which is not dampened."""

    dampening: float = 0.0
    weight_decay: float = 0.0
    nesterov: bool = False

    def __call__(
        self,
        parameters: Any,
        gradient: Any,
        learning_rate: Any,
        accum: Any,
        momentum: Any,
        stat: Any,
    ) -> Any:
        w, g, rate, old, share = promoted(parameters, gradient, learning_rate, accum, momentum)
        g = g + self.weight_decay * w if self.weight_decay else g
        velocity = ops.where(unwrap(stat) > 0, g, share * old + (1 - self.dampening) * g)
        step = ops.where(share > 0, g + share * velocity if self.nesterov else velocity, g)
        _effects.store(accum, ops.where(share > 0, velocity, old))
        _effects.store(stat, ops.where(share > 0, 0, unwrap(stat)))
        return _effects.store(parameters, w - rate * step)


class Pooling(Primitive):
    def __new__(cls, *args: Any, **kwargs: Any) -> "Pooling":
        raise UsageError("MindSpore has never had Pooling.", "Use ops.MaxPool or ops.AvgPool.")


# The tutorial's names for these, which no release of MindSpore has had.
Conv2d = Conv2D
SoftmaxCrossEntropy = SoftmaxCrossEntropyWithLogits
SigmoidCrossEntropy = SigmoidCrossEntropyWithLogits

__all__ = [
    "SGD", "Assign", "AssignAdd", "AssignSub", "AvgPool", "BatchNorm", "BiasAdd", "ControlDepend",
    "Conv2D", "Conv2d", "Depend", "GeLU", "LogSoftmax", "MaxPool", "Partial", "Pooling", "Print",
    "ReLU", "ReLU6", "Sigmoid", "SigmoidCrossEntropy", "SigmoidCrossEntropyWithLogits",
    "SmoothL1Loss", "Softmax", "SoftmaxCrossEntropy", "SoftmaxCrossEntropyWithLogits", "Tanh",
]  # fmt: skip
publish(globals())
