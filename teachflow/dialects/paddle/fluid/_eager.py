"""A Variable in dygraph mode, which holds its value and remembers how it got it."""

import re
from collections.abc import Mapping
from copy import copy, deepcopy
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from teachflow.core.autodiff import nodes_before
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text, suggestion
from teachflow.core.history import tracking
from teachflow.core.journal import change
from teachflow.core.tensor import Tensor, to_array
from teachflow.dialects.paddle._results import Result
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._scope import Cell
from teachflow.dialects.paddle.fluid._variable import Parameter, Variable
from teachflow.dialects.paddle.fluid.lod_tensor import holding
from teachflow.dialects.surface import note_quirk
from teachflow.ops import cast, fill
from teachflow.training.backpropagation import backpropagate


class EagerVariable(Variable):
    _eager = True

    @property
    def shape(self) -> Any:
        return list(super().shape)

    def _read(self) -> Tensor:
        tensor = super()._read()
        tensor.stop_gradient, tensor.tracked = self.stop_gradient, not self.stop_gradient
        return tensor

    def _bind(self, tensor: Tensor) -> Variable:
        if not self.persistable:
            self._stop_gradient = not tensor.tracked
            tensor.variable = self._cell
        return super()._bind(tensor)

    def __copy__(self) -> Variable:
        """A parameter's copy learns on its own. Any other variable keeps its gradient."""
        if not self.persistable:
            return self
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _cell=copy(self._cell))
        return twin

    def __deepcopy__(self, memo: Any) -> Variable:
        twin = memo[id(self)] = self.__copy__()
        if self._trained:  # an optimizer's memory goes with the weights as they are now
            vars(twin)["_trained"] = deepcopy(self._trained, memo)
        return twin

    def __del__(self) -> None:
        if not self.persistable:
            self._cell.value = None  # the tensor points back at the cell, and would keep it alive

    def numpy(self) -> Any:
        return self._cell.numpy().view(Result)

    def set_value(self, value: Any) -> None:
        """Hold these numbers instead, which must have the same shape and dtype."""
        stop = self.stop_gradient
        self._bind(self._fitting(value)).stop_gradient = stop

    def _fitting(self, value: Any) -> Tensor:
        new = Tensor(to_array(value))
        if self._trained and new.dtype == "float16":  # an optimizer's memory may be wider
            new = cast(new, self._cell.dtype)
        if new.spec != self._cell.spec:
            raise ShapeError(
                f"{self.name!r} is {self._cell.dtype}{self.shape}, and cannot be set to "
                f"{new.dtype}{shape_text(new.shape)}."
            )
        return new

    def detach(self) -> Variable:
        """The same value, through which no gradient flows."""
        return EagerVariable(f"detach_{self.name}", self._cell.spec)._bind(
            Tensor.holding(self._cell.load())
        )

    def backward(self, backward_strategy: Any = None) -> None:
        """Leave its gradient in every variable that this one was computed from."""
        loss = self._read()
        if not loss.tracked and _program._defaults().evaluated.layers:
            raise UsageError(
                "This loss has no gradient: after eval(), a network keeps nothing for backward().",
                "Call its train() before the next training step.",
            )
        nodes = nodes_before(loss)
        values = [loss, *(x for node in nodes for x in node.inputs)]
        owners = {x: x.variable for x in values if x.tracked and isinstance(x.variable, Cell)}
        if any(x.history is None and cell.is_spent for x, cell in owners.items()):
            raise UsageError(
                "backward() has already gone through part of this loss, and freed it.",
                "Compute that part again, or cut it off with .detach().",
            )
        with tracking(False):
            gradients = backpropagate(nodes, [(loss, None)], owners.items())
        for cell, gradient in gradients.items():
            if cell.trainable and cell.gradient_is_fresh:
                note_quirk("In Fluid a second backward() replaces the gradients, and does not add.")
            change(cell, gradient=gradient, gradient_is_fresh=True)
        for tensor, owner in owners.items():
            owner.is_spent = tensor.history is not None
        for node in nodes:  # let go of the activations now, though the user may keep the loss
            for output in node.outputs:
                output.history = None

    def gradient(self) -> Any:
        """What the last backward() left here, as a NumPy array; None before the first."""
        return None if self._cell.gradient is None else self._cell.gradient.numpy().view(Result)

    def clear_gradient(self) -> None:
        change(self._cell, gradient_is_fresh=False)
        if self._cell.gradient is not None:
            change(self._cell, gradient=fill(self.shape, 0, self._cell.dtype))

    def __bool__(self) -> bool:
        return bool(self._cell.value)

    def __len__(self) -> int:
        return int(self.shape[0])

    def _describe_(self) -> Any:
        return self._cell.value

    def __repr__(self) -> str:
        numbers = holding(self._cell.load())
        return f"name {self.name}, dtype: {self.dtype} shape: {self.shape} {numbers!r}"


class EagerParameter(EagerVariable, Parameter):
    _newest: ClassVar[WeakValueDictionary[str, Parameter]] = WeakValueDictionary()  # of each name

    def __init__(self, name: str, *arguments: Any) -> None:
        super().__init__(name, *arguments)
        self._newest[name] = self


def restore(variables: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    """Give each variable the value under its key. All are checked before any changes."""
    if values is None:
        raise WrongTypeError(
            "set_dict needs a dict, but got None: no optimizer was saved with these weights.",
            "Save the network and the optimizer one after the other, or leave out this set_dict.",
        )
    if not isinstance(values, Mapping):
        raise WrongTypeError(
            f"set_dict needs a dict, but got a {type(values).__name__}.",
            "load_dygraph returns two: write `state, _ = fluid.load_dygraph(path)`.",
        )
    # The first release spelt the names of a VGGNet's values vggnet_0..., and not vgg_net_0...
    keys = {_unbroken(key): key for key in variables}
    values = {**{keys.get(_unbroken(key), key): value for key, value in values.items()}, **values}
    for key, variable in variables.items():
        if key not in values:
            raise UsageError(
                f"The dict has no value for {key!r}.",
                suggestion(key, values) or "It was saved from another network.",
            )
        variable._fitting(values[key])
    for key, variable in variables.items():
        variable.set_value(values[key])


def _unbroken(name: str) -> str:
    """Without the underscores in the class name that a generated name starts with."""
    return re.sub(r"^\w+(?=_\d+\.[wb]_\d)", lambda found: found[0].replace("_", ""), str(name))
