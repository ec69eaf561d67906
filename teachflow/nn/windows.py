"""What convolutions and pools share: settings for each axis, and a batch of pictures to work on.

The ops take (batch, channels, height, width). To them, a sequence is a picture one pixel high.
"""

from collections.abc import Callable
from typing import Any

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.nn.layer import Layer


class Sliding(Layer):
    _axes: tuple[str, ...] = ("height", "width")  # along which its window moves

    def _for_each_axis(self, name: str, value: Any, least: int = 1) -> tuple[int, ...]:
        values = value if isinstance(value, list | tuple) else [value] * len(self._axes)
        if len(values) != len(self._axes):
            fix = f"Give one number, or one for each of: {', '.join(self._axes)}."
            raise UsageError(f"{name} is {value!r:.40}.", fix)
        return tuple(whole_number(name, each, least) for each in values)

    def _pair(self, name: str, value: Any, least: int = 1) -> Any:
        """A setting as the ops take it: (down, across)."""
        return (least, *self._for_each_axis(name, value, least))[-2:]

    def _check_axes(self, x: Tensor) -> None:
        if x.ndim - len(self._axes) not in (1, 2):
            layout = ", ".join(["batch", "channels", *self._axes])
            problem = f"it takes [{layout}], but the input is {shape_text(x.shape)}."
            raise self._misfit(x, problem, "Reshape it. A grey picture has 1 channel.")

    def _on_pictures(self, x: Tensor, function: Callable[..., Tensor], *settings: Any) -> Tensor:
        """Add the axes that `x` lacks, which may be the batch, and take them off the result."""
        self._check_axes(x)
        added = (0,) * (x.ndim == len(self._axes) + 1) + (2,) * (len(self._axes) == 1)
        if not added:
            return function(x, *settings)
        return ops.squeeze(function(ops.expand_dims(x, added), *settings), added)
