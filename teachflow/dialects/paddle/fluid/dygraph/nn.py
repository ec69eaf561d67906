"""The ready-made dygraph Layers. Each applies the same operators as its twin in `fluid.layers`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from teachflow.dialects.paddle.fluid import _program, layers
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.dygraph.layers import Layer
from teachflow.dialects.paddle.fluid.initializer import Constant, Normal
from teachflow.dialects.paddle.fluid.layers.lookups import padding_row
from teachflow.dialects.paddle.fluid.layers.pictures import conv_attrs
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
        use_global_stats: bool = False,
    ) -> None:  # fmt: skip
        super().__init__()
        new = partial(self._builder().parameter, shape=[num_channels], dtype=dtype)
        self.weight = new(param_attr, default=Constant(1.0))
        self.bias = new(bias_attr, is_bias=True)
        self._mean = new(ParamAttr(trainable=False), default=Constant(0.0))
        self._variance = new(ParamAttr(trainable=False), default=Constant(1.0))
        self._act = act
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
            **{**self._attrs, **({} if self.training else {"is_test": True})},
        )
        return layer.activate(outputs["Y"][0], self._act)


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
