"""Cells for one step of training: the loss, its gradients, and a call of the optimizer."""

from typing import Any

from teachflow.core.errors import WrongTypeError
from teachflow.core.journal import all_or_nothing
from teachflow.dialects.mindspore._gradients import Recorded
from teachflow.dialects.mindspore._parallel import get_auto_parallel_context, is_data_parallel
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.common.parameter import ParameterTuple
from teachflow.dialects.mindspore.nn._distributed import reduced, start_alike
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.mindspore.nn.optim import Optimizer
from teachflow.dialects.mindspore.ops.composite import GradOperation
from teachflow.graphs.nests import map_structure


class WithLossCell(Cell):
    """`loss_fn(backbone(data), label)`"""

    def __init__(self, backbone: Cell, loss_fn: Any) -> None:
        super().__init__(auto_prefix=False)
        for part in (backbone, loss_fn):
            if isinstance(part, type):
                raise WrongTypeError(
                    f"{part.__name__} is a class, but an instance is needed here.",
                    f"Add the brackets: {part.__name__}().",
                )
        self._backbone, self._loss_fn = backbone, loss_fn

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        return self._backbone


class WithGradCell(Cell):
    """The gradients of a network's trainable parameters, through its loss if one is given."""

    def __init__(self, network: Cell, loss_fn: Any = None, sens: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = network, loss_fn, sens
        self.network_with_loss = network if loss_fn is None else WithLossCell(network, loss_fn)
        self.weights = ParameterTuple(network.trainable_params())
        self.network_with_loss.set_train()

    def construct(self, *inputs: Any) -> Any:
        sens = [] if self.sens is None else [self.sens]
        gradient = GradOperation(get_by_list=True, sens_param=bool(sens))
        return gradient(self.network_with_loss, self.weights)(*inputs, *sens)


class TrainOneStepCell(Cell):
    """Each call trains `network`, which returns a loss, and gives that loss from before the step.

    The gradients are multiplied by `sens`.
    """

    def __init__(
        self, network: Cell, optimizer: Optimizer, sens: Any = None, return_grad: bool = False
    ) -> None:
        super().__init__(auto_prefix=False)
        if not isinstance(network, Cell) or not isinstance(optimizer, Optimizer):
            raise WrongTypeError(
                "Training needs a Cell that returns the loss, and then an optimizer.",
                "Write TrainOneStepCell(WithLossCell(net, loss), nn.SGD(net.trainable_params())).",
            )
        self.network, self.optimizer = network, optimizer
        self.weights, self.return_grad = optimizer.parameters, return_grad
        self._is_scaled = sens is not None
        self.sens: Any = sens if self._is_scaled else 1.0
        self.grad = GradOperation(get_by_list=True, sens_param=True)  # for a subclass's construct

    def grad_reducer(self, gradients: Any) -> Any:
        """In DATA_PARALLEL mode, the sum or the mean of all ranks' gradients."""
        if not is_data_parallel():
            return gradients
        return reduced(self.weights, gradients, get_auto_parallel_context("gradients_mean"))

    @all_or_nothing
    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        start_alike(self)
        return super().__call__(*inputs, **keywords)

    def construct(self, *inputs: Any) -> Any:
        call = Recorded(self.network, inputs, {}, (), self.weights)
        loss = call.result
        sens = map_structure(lambda _: self.sens, loss) if self._is_scaled else None
        _, gradients = call.gradients(loss, sens)
        gradients = self.grad_reducer(gradients)
        self.optimizer(gradients)
        if self.return_grad:
            return loss, {w.name: gradient for w, gradient in zip(self.weights, gradients)}
        return loss


class WithEvalCell(Cell):
    """From data and labels to what metrics need: the loss, the outputs and the labels."""

    def __init__(self, network: Cell, loss_fn: Any, add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network, self._loss_fn, self.add_cast_fp32 = network, loss_fn, add_cast_fp32

    def construct(self, data: Any, label: Any) -> tuple[Tensor, Tensor, Tensor]:
        outputs = self._network(data)
        if self.add_cast_fp32:
            outputs = outputs.astype(float32)
        return self._loss_fn(outputs, label), outputs, label


__all__ = ["TrainOneStepCell", "WithEvalCell", "WithGradCell", "WithLossCell"]
