"""`mindspore.amp`: computes in float16, and scales the loss so that small gradients survive."""

from typing import Any

from teachflow.core.arguments import one_of, whole_number
from teachflow.dialects.mindspore import nn, ops
from teachflow.dialects.mindspore._gradients import Recorded
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor, floats_as
from teachflow.dialects.mindspore.common.dtype import float16, float32, int32
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.statements import choose


class _InFloat16(Cell):
    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, *inputs: Any, **keywords: Any) -> Any:
        return floats_as(float32, self._backbone(*inputs, **keywords))


def auto_mixed_precision(network: Cell, amp_level: str = "O0") -> Cell:
    """With "O3" every Cell computes in float16, and with "O2" all but the normalizations."""
    if one_of("amp_level", amp_level, ["O0", "O2", "O3"]) == "O0":
        return network
    for _, cell in network.to_float(float16).cells_and_names():
        if amp_level == "O2" and isinstance(cell, nn.BatchNorm1d | nn.BatchNorm2d | nn.LayerNorm):
            cell.to_float(float32)
    return _InFloat16(network)


def all_finite(inputs: Any) -> Any:
    return ops.stack([ops.isfinite(x).all() for x in leaves(inputs)]).all()


class StaticLossScaler:
    def __init__(self, scale_value: float) -> None:
        self.scale_value = Parameter(Tensor(scale_value, float32), name="scale_value")

    def scale(self, inputs: Any) -> Any:
        return map_structure(lambda x: x * self.scale_value.astype(x.dtype), inputs)

    def unscale(self, inputs: Any) -> Any:
        return map_structure(lambda x: (x / self.scale_value).astype(x.dtype), inputs)

    def adjust(self, grads_finite: Any) -> None:
        """The scale stays."""


class DynamicLossScaler(StaticLossScaler):
    """The scale shrinks by the factor at an overflow, and grows after a window without one."""

    def __init__(self, scale_value: float, scale_factor: int, scale_window: int) -> None:
        super().__init__(scale_value)
        self.scale_factor = whole_number("scale_factor", scale_factor)
        self.scale_window = whole_number("scale_window", scale_window)
        self.counter = Parameter(Tensor(0, int32), name="counter")

    def adjust(self, grads_finite: Any) -> None:
        finite, scale, count = Tensor(grads_finite), self.scale_value, self.counter + 1
        grown, shrunk = scale * self.scale_factor, ops.maximum(scale / self.scale_factor, 1)
        kept = ops.where((count == self.scale_window) & ops.isfinite(grown), grown, scale)
        ops.assign(scale, ops.where(finite, kept, shrunk))
        ops.assign(self.counter, count % self.scale_window * finite)


class FixedLossScaleManager:
    """Without `drop_overflow_update`, give the optimizer the same `loss_scale` to divide by."""

    def __init__(self, loss_scale: float = 128.0, drop_overflow_update: bool = True) -> None:
        self.scaler, self.drops = StaticLossScaler(loss_scale), drop_overflow_update


class DynamicLossScaleManager:
    def __init__(
        self, init_loss_scale: float = 2**24, scale_factor: int = 2, scale_window: int = 2000
    ) -> None:
        self.scaler = DynamicLossScaler(init_loss_scale, scale_factor, scale_window)
        self.drops = True


class _ScaledStep(nn.TrainOneStepCell):
    """A step that is dropped if a gradient overflows. It gives the loss, that and the scale."""

    def __init__(self, network: Cell, optimizer: Any, scaler: StaticLossScaler) -> None:
        super().__init__(network, optimizer)
        self.scaler = scaler

    def construct(self, *inputs: Any) -> Any:
        call, scale = (
            Recorded(self.network, inputs, {}, (), self.weights),
            self.scaler.scale_value * 1,
        )
        _, gradients = call.gradients(call.result, ops.ones_like(call.result) * scale)
        gradients = self.grad_reducer(self.scaler.unscale(gradients))
        finite = all_finite(gradients)

        def update() -> None:
            self.optimizer(gradients)

        choose(finite, update, lambda: None)  # an `if` that also works in a graph
        self.scaler.adjust(finite)
        return call.result, ~finite, scale


def build_train_network(
    network: Cell,
    optimizer: Any,
    loss_fn: Any = None,
    level: str = "O0",
    *,
    loss_scale_manager: Any = ...,
) -> Cell:
    """A Cell that takes one step of training. By default, "O2" scales the loss dynamically."""
    manager = loss_scale_manager
    if manager is ...:
        manager = DynamicLossScaleManager() if level == "O2" else None
    network = auto_mixed_precision(network, level)
    network = network if loss_fn is None else nn.WithLossCell(network, loss_fn)
    if manager and manager.drops:
        return _ScaledStep(network, optimizer, manager.scaler).set_train()
    sens = manager and manager.scaler.scale_value.item()
    return nn.TrainOneStepCell(network, optimizer, sens).set_train()


__all__ = [
    "DynamicLossScaleManager", "DynamicLossScaler", "FixedLossScaleManager", "StaticLossScaler",
    "all_finite", "auto_mixed_precision", "build_train_network",
]  # fmt: skip
publish(globals())
