"""How do you see a value in the middle of a Program? Put in an op that shows it in passing."""

from collections.abc import Callable
from typing import Any

from teachflow.core.autodiff import each
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor
from teachflow.ops.shapes import same
from teachflow_kernels.arrays import Array, host_copy

Action = Callable[[Any], object] | None


def tap(x: Any, action: Action = print, on_gradient: Action = None) -> Tensor:
    """`x` itself. Whenever it is computed, `action` is called with it as a NumPy array."""
    return _tap(x, action=action, on_gradient=on_gradient)


def _pass_on(x: Array, action: Action, on_gradient: Action) -> Array:
    if action:
        action(host_copy(x))
    return x


_tap = Op(
    "tap", _pass_on, same, each(lambda g, out, x, action, on_gradient: tap(g, on_gradient)), "{0}"
)
