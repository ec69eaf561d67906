"""Which layers are one table of weights? Dense multiplies by it, and Embedding looks rows up."""

import math
from typing import Any

from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.initializer import Uniform, initializer
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.nn.cell import Cell


class Dense(Cell):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
    ) -> None:
        super().__init__()
        spread = Uniform(1 / math.sqrt(in_channels))
        self.weight = Parameter(
            initializer(spread if weight_init is None else weight_init, (out_channels, in_channels))
        )
        self.bias = (
            Parameter(initializer(spread if bias_init is None else bias_init, (out_channels,)))
            if has_bias
            else None
        )

    def construct(self, x: Tensor) -> Any:
        y = x @ self.weight.T
        return y if self.bias is None else y + self.bias
