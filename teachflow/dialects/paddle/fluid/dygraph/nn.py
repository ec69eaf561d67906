"""The ready-made dygraph Layers. Each applies the same operators as its twin in `fluid.layers`."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from teachflow.dialects.paddle.fluid import _program, layers
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.dygraph.layers import Layer
from teachflow.dialects.paddle.fluid.initializer import Constant, Normal
from teachflow.dialects.paddle.fluid.layers.activations import slopes
from teachflow.dialects.paddle.fluid.layers.lookups import padding_row
from teachflow.dialects.paddle.fluid.layers.normalization import scale_and_bias
from teachflow.dialects.paddle.fluid.layers.pictures import conv_attrs
from teachflow.dialects.paddle.fluid.layers.sequences import unit_settings
from teachflow.dialects.paddle.fluid.param_attr import ParamAttr
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.windows import pair


class _Affine(Layer):
    bias: Variable | None
    _act: str | None

    def _finish(self, x: Variable, axis: int) -> Variable:
        layer = self._builder()
        if self.bias is not None:
            x = layer.op("elementwise_add", X=x, Y=self.bias, axis=axis)
        return layer.activate(x, self._act)


class Linear(_Affine):
    """act(input @ weight + bias), along the input's last axis."""

    def __init__(
        self, input_dim: int, output_dim: int, param_attr: Any = None, bias_attr: Any = None,
        act: str | None = None, dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        self.weight = self.create_parameter([input_dim, output_dim], param_attr, dtype)
        self.bias = self.create_parameter([output_dim], bias_attr, dtype, is_bias=True)
        self._act = act

    def forward(self, input: Variable) -> Variable:
        return self._finish(self._builder().op("matmul", X=input, Y=self.weight), axis=-1)


class Conv2D(_Affine):
    def __init__(
        self, num_channels: int, num_filters: int, filter_size: Any, stride: Any = 1,
        padding: Any = 0, dilation: Any = 1, groups: int | None = None, param_attr: Any = None,
        bias_attr: Any = None, use_cudnn: bool = True, act: str | None = None,
        dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        self._attrs, self._act = conv_attrs(stride, padding, dilation, groups), act
        height, width = pair("filter_size", filter_size)
        shape = [num_filters, num_channels // self._attrs["groups"], height, width]
        start = Normal(0, (2 / (num_channels * height * width)) ** 0.5)
        self.weight = self.create_parameter(shape, param_attr, dtype, default_initializer=start)
        self.bias = self.create_parameter([num_filters], bias_attr, dtype, is_bias=True)

    def forward(self, input: Variable) -> Variable:
        out = self._builder().op("conv2d", Input=input, Filter=self.weight, **self._attrs)
        return self._finish(out, axis=1)


class Conv2DTranspose(_Affine):
    def __init__(
        self, num_channels: int, num_filters: int, filter_size: Any, output_size: Any = None,
        padding: Any = 0, stride: Any = 1, dilation: Any = 1, groups: int | None = None,
        param_attr: Any = None, bias_attr: Any = None, use_cudnn: bool = True,
        act: str | None = None, dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        self._attrs, self._act = conv_attrs(stride, padding, dilation, groups), act
        self._attrs["output_size"] = () if output_size is None else pair("output_size", output_size)
        shape = [
            num_channels,
            num_filters // self._attrs["groups"],
            *pair("filter_size", filter_size),
        ]
        self.weight = self.create_parameter(shape, param_attr, dtype)
        self.bias = self.create_parameter([num_filters], bias_attr, dtype, is_bias=True)

    def forward(self, input: Variable) -> Variable:
        out = self._builder().op("conv2d_transpose", Input=input, Filter=self.weight, **self._attrs)
        return self._finish(out, axis=1)


class Pool2D(Layer):
    def __init__(
        self, pool_size: Any = -1, pool_type: str = "max", pool_stride: Any = 1,
        pool_padding: Any = 0, global_pooling: bool = False, use_cudnn: bool = True,
        ceil_mode: bool = False, exclusive: bool = True,
    ) -> None:  # fmt: skip
        super().__init__()
        self._window = (pool_size, pool_type, pool_stride, pool_padding, global_pooling)
        self._edges = {"ceil_mode": ceil_mode, "exclusive": exclusive}

    def forward(self, input: Variable) -> Variable:
        edges: dict[str, Any] = self._edges
        return layers.pool2d(input, *self._window, name=self.full_name(), **edges)


class BatchNorm(Layer):
    def __init__(
        self, num_channels: int, act: str | None = None, is_test: bool = False,
        momentum: float = 0.9, epsilon: float = 1e-5, param_attr: Any = None,
        bias_attr: Any = None, dtype: Any = "float32", data_layout: str = "NCHW",
        in_place: bool = False, moving_mean_name: str | None = None,
        moving_variance_name: str | None = None, do_model_average_for_mean_and_var: bool = True,
        use_global_stats: bool = False, trainable_statistics: bool = False,
    ) -> None:  # fmt: skip
        super().__init__()
        new = partial(self._builder().parameter, shape=[num_channels], dtype=dtype)
        self.weight = new(param_attr, default=Constant(1.0))
        self.bias = new(bias_attr, is_bias=True)
        self._mean = new(ParamAttr(moving_mean_name, trainable=False), default=Constant(0.0))
        self._variance = new(
            ParamAttr(moving_variance_name, trainable=False), default=Constant(1.0)
        )
        self._act, self._always_trains = act, trainable_statistics
        self._attrs: dict[str, Any] = {
            "momentum": momentum, "epsilon": epsilon, "is_test": is_test,
            "data_layout": data_layout, "use_global_stats": use_global_stats,
        }  # fmt: skip

    def forward(self, input: Variable) -> Variable:
        layer = self._builder()
        outputs = layer.ops(
            "batch_norm",
            into={"MeanOut": self._mean, "VarianceOut": self._variance},
            X=input,
            Scale=self.weight,
            Bias=self.bias,
            Mean=self._mean,
            Variance=self._variance,
            **{**self._attrs, **({} if self.training else {"is_test": not self._always_trains})},
        )
        return layer.activate(outputs["Y"][0], self._act)


class LayerNorm(Layer):
    def __init__(
        self, normalized_shape: Any, scale: bool = True, shift: bool = True, epsilon: float = 1e-5,
        param_attr: Any = None, bias_attr: Any = None, act: str | None = None,
        dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        sizes = [normalized_shape] if isinstance(normalized_shape, int) else normalized_shape
        attrs = scale and param_attr, shift and bias_attr
        self.weight, self.bias = scale_and_bias(
            self._builder(), math.prod(sizes), dtype, *attrs
        ).values()
        self._axes, self._epsilon, self._act = len(sizes), epsilon, act

    def forward(self, input: Variable) -> Variable:
        layer, axis = self._builder(), len(input.shape) - self._axes
        out = layer.op(
            "layer_norm", X=input, Scale=self.weight, Bias=self.bias, epsilon=self._epsilon,
            begin_norm_axis=axis,
        )  # fmt: skip
        return layer.activate(out, self._act)


class InstanceNorm(Layer):
    def __init__(
        self, num_channels: int, epsilon: float = 1e-5, param_attr: Any = None,
        bias_attr: Any = None, dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        weights = scale_and_bias(self._builder(), num_channels, dtype, param_attr, bias_attr)
        (self.scale, self.bias), self._epsilon = weights.values(), epsilon

    def forward(self, input: Variable) -> Variable:
        return self._builder().op(
            "instance_norm", X=input, Scale=self.scale, Bias=self.bias, epsilon=self._epsilon
        )


class PRelu(Layer):
    def __init__(
        self, mode: str, channel: int = 0, input_shape: Any = None, param_attr: Any = None,
        dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__("prelu")
        self.weight = slopes(self._builder(), mode, input_shape or [1, channel], param_attr, dtype)
        self._mode = mode

    def forward(self, input: Variable) -> Variable:
        return self._builder().op("prelu", X=input, Alpha=self.weight, mode=self._mode)


class GRUUnit(Layer):
    def __init__(
        self, size: int, param_attr: Any = None, bias_attr: Any = None, activation: str = "tanh",
        gate_activation: str = "sigmoid", origin_mode: bool = False, dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        given = size, dtype, param_attr, bias_attr, activation, gate_activation
        self._attrs = {**unit_settings(self._builder(), *given), "origin_mode": origin_mode}
        self.weight, self.bias = self._attrs.pop("Weight"), self._attrs.pop("Bias")

    def forward(self, input: Variable, hidden: Variable) -> tuple[Variable, ...]:
        outputs = self._builder().ops(
            "gru_unit", Input=input, HiddenPrev=hidden, Weight=self.weight, Bias=self.bias,
            **self._attrs,
        )  # fmt: skip
        return tuple(variable for [variable] in outputs.values())


class Embedding(Layer):
    def __init__(
        self, size: Sequence[int], is_sparse: bool = False, is_distributed: bool = False,
        padding_idx: int | None = None, param_attr: Any = None, dtype: Any = "float32",
    ) -> None:  # fmt: skip
        super().__init__()
        refuse_unless_default("Embedding", is_distributed=(is_distributed, False))
        self._padding = padding_row(size, padding_idx)
        self.weight = self.create_parameter(size, param_attr, dtype)

    def forward(self, input: Variable) -> Variable:
        layer = self._builder()
        return layer.op("lookup_table_v2", Ids=input, W=self.weight, padding_idx=self._padding)


class Dropout(Layer):
    def __init__(
        self, p: float = 0.5, seed: int | None = None,
        dropout_implementation: str = "downgrade_in_infer", is_test: bool = False,
    ) -> None:  # fmt: skip
        super().__init__()
        self._p, self._is_test = p, is_test
        self._rest = (seed, self.full_name(), dropout_implementation)

    def forward(self, input: Variable) -> Variable:
        with _program.switched(no_grad=False, testing=not self.training):  # its own mode decides
            return layers.dropout(input, self._p, self._is_test, *self._rest)
