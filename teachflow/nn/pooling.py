"""Layers that shrink a picture or a sequence, by keeping one number from each window."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import refuse_unless_default
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.nn.windows import Sliding
from teachflow.ops.composites import region_means
from teachflow.ops.pooling import max_pool2d_positions
from teachflow.ops.windows import pair


class _Pool(Sliding):
    def __init__(self, kernel_size: Any, stride: Any, padding: Any, ceil_mode: bool) -> None:
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode = padding, ceil_mode
        sizes, _, amounts = self._window()
        if any(amount > size // 2 for size, amount in zip(sizes, amounts)):
            raise UsageError(f"A padding of {padding} is over half a window of {kernel_size}.")

    def _window(self) -> tuple[Any, Any, Any]:
        sizes, steps = (
            self._pair("kernel_size", self.kernel_size),
            self._pair("stride", self.stride),
        )
        return sizes, steps, self._pair("padding", self.padding, least=0)

    def _pooled(self, x: Tensor, pool: Any) -> Tensor:
        sizes, steps, amounts = self._window()
        overhang = map(self._overhang, x.shape[2:], sizes, steps, amounts)
        padding = [(amount, amount + more) for amount, more in zip(amounts, overhang)]
        result: Tensor = pool(x, sizes, steps, padding)
        return result

    def _overhang(self, length: int | None, size: int, stride: int, padding: int) -> int:
        """`ceil_mode` adds a last window that hangs over, if it starts inside the picture."""
        if not self.ceil_mode:
            return 0
        if length is None:
            raise UsageError("ceil_mode needs the picture's size.", "Declare it in the input.")
        more = (size - length - 2 * padding) % stride
        return more if padding + more < size else 0


class MaxPool2d(_Pool):
    """The largest pixel of each window. The stride is the window's size unless given."""

    _shown = "kernel_size stride padding dilation ceil_mode"

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        dilation: Any = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode)
        gaps = self._pair("dilation", dilation)
        refuse_unless_default(type(self).__name__, dilation=(gaps, (1, 1)))
        self.dilation, self.return_indices = dilation, return_indices

    def forward(self, input: Tensor) -> Any:
        largest = self._on_pictures(input, self._pooled, ops.max_pool2d)
        if not self.return_indices:
            return largest
        return largest, self._on_pictures(input, self._pooled, max_pool2d_positions)


class MaxPool1d(MaxPool2d):
    """The largest number of each window, along (batch, channels, length)."""

    _axes = ("length",)


class AvgPool2d(_Pool):
    """The mean of each window. The stride is the window's size unless given."""

    _shown = "kernel_size stride padding"

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode)
        refuse_unless_default("AvgPool2d", divisor_override=(divisor_override, None))
        self.count_include_pad = count_include_pad

    def forward(self, input: Tensor) -> Tensor:
        return self._on_pictures(input, self._pooled, self._average)

    def _average(self, x: Tensor, sizes: Any, steps: Any, padding: Any) -> Tensor:
        if self.count_include_pad and any(before for before, _ in padding):
            x = ops.pad(x, [(0, 0), (0, 0), *[(before, before) for before, _ in padding]])
            padding = [(0, after - before) for before, after in padding]  # this never counts
        return ops.average_pool2d(x, sizes, steps, padding)


class AdaptiveAvgPool2d(Sliding):
    """The means of so many regions, whatever the size of the picture. None keeps a size."""

    _shown = "output_size"

    def __init__(self, output_size: Any) -> None:
        self.output_size = output_size

    def forward(self, input: Tensor) -> Tensor:
        self._check_axes(input)
        return adaptive_average(input, self.output_size)


def adaptive_average(x: Tensor, output_size: Any) -> Tensor:
    counts = output_size if isinstance(output_size, list | tuple) else [output_size] * 2
    pair("output_size", [1 if count is None else count for count in counts])
    for axis, count in zip((-2, -1), counts):
        if count not in (None, 1) and x.shape[axis] is None:
            raise UsageError("Regions need the picture's size.", "Declare it in the input.")
        if count is not None:
            x = ops.mean(x, axis, keepdims=True) if count == 1 else region_means(x, axis, count)
    return x
