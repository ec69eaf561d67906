"""What is a Module? An object that keeps parameters and other Modules, and computes when called.

>>> class Scale(Module):
...     def __init__(self):
...         super().__init__()
...         self.weight = Parameter([2.0])
...
...     def forward(self, x):
...         return x * self.weight
>>> Scale()(3.0)
Tensor([6.], dtype=float32)

It only applies ops, so it runs at once, inside a Program and under `jit` alike. The names are
PyTorch's. Read `tree.py` next.
"""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from teachflow.core.errors import UnsupportedName, UsageError, WrongTypeError, suggestion
from teachflow.core.literals import as_tensor, is_tensor
from teachflow.core.naming import variable_holding
from teachflow.core.place import Place, placed
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter, Variable
from teachflow.core.watch import observers
from teachflow.graphs.jit import Jitted
from teachflow.nn.instances import check_settings
from teachflow.nn.state import check_names, load_values
from teachflow.nn.tree import Tree, joined

_HABITS = {
    "zero_grad": "Leave it out: optimizer.minimize(loss) computes fresh gradients at each step.",
    "cuda": "Write .to(teachflow.CUDAPlace(0)).",
    "cpu": "Write .to(teachflow.CPUPlace()).",
    "requires_grad_": "Set parameter.trainable for each of its parameters().",
    "register_forward_hook": "To see the values inside, call it under `with teachflow.record():`.",
    "fit": "Write teachflow.fit(model, loss, optimizer, data).",
    "predict": "Call the Module itself: model.eval()(x).",
    "summary": "Write teachflow.show(model, x).",
}


class Buffer(Parameter):
    """A value of a Module that no optimizer changes, such as batch norm's running mean."""

    is_saved = True


class LoadedKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


class Module(Tree):
    """Subclass it and write `forward`. Parameters and Modules kept as attributes are its parts."""

    _is_checked = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        check_settings(cls, args, kwargs)
        return super().__new__(cls)

    def __init__(self) -> None:
        pass

    def forward(self, *inputs: Any, **keywords: Any) -> Any:
        """What calling the Module computes."""
        raise UsageError(f"{type(self).__name__} has no forward.", "Write forward(self, x).")

    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        if not self._is_checked:
            self._refuse_hidden_parts()
        if np.ndarray in map(type, inputs):
            inputs = tuple(map(_array_as_tensor, inputs))
        if keywords:
            keywords = {name: _array_as_tensor(value) for name, value in keywords.items()}
        return self._call_as_layer(self.forward, inputs, keywords)

    # Its parts

    def named_parameters(self) -> Iterator[tuple[str, Parameter]]:
        """Each parameter once, with its path, such as `head.weight`."""
        self._refuse_hidden_parts()
        return ((path, w) for path, w in self._walk_weights() if not isinstance(w, Buffer))

    def parameters(self) -> list[Parameter]:
        """Each parameter once, frozen ones included."""
        return [parameter for _, parameter in self.named_parameters()]

    def named_buffers(self) -> Iterator[tuple[str, Buffer]]:
        return ((path, w) for path, w in self._walk_weights() if isinstance(w, Buffer))

    def buffers(self) -> list[Buffer]:
        return [buffer for _, buffer in self.named_buffers()]

    def named_children(self) -> Iterator[tuple[str, Module]]:
        return iter(self._named_children())

    def children(self) -> list[Module]:
        """The Modules directly inside."""
        return [child for _, child in self._named_children()]

    def named_modules(self) -> Iterator[tuple[str, Module]]:
        return self._walk_modules()

    def modules(self) -> list[Module]:
        """This Module and all inside it, however deep."""
        return [module for _, module in self._walk_modules()]

    def add_module(self, name: str, module: Module) -> None:
        setattr(self, name, module)

    def register_buffer(self, name: str, tensor: Any, persistent: bool = True) -> None:
        """Keep a value that is saved and moved with the parameters, but never trained."""
        buffer = None if tensor is None else Buffer(tensor, trainable=False)
        if buffer is not None:
            buffer.is_saved = persistent
        setattr(self, name, buffer)

    def apply(self, function: Callable[[Module], object]) -> Self:
        """Call the function on every Module inside, and then on this one."""
        return self._visit(function)

    # Its state

    def state_dict(self) -> dict[str, Tensor]:
        """The present value of each parameter and buffer. Later training does not change them."""
        return {
            path: Tensor.holding(weight.load()) for path, weight in self._saved_variables().items()
        }

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> LoadedKeys:
        """Take all the values, or none if one does not fit. Only `strict` demands every name."""
        state = self._saved_variables()
        keys = LoadedKeys(*check_names(state, state_dict, strict))
        load_values((path, state[path], state_dict[path]) for path in state if path in state_dict)
        return keys

    def _saved_variables(self) -> dict[str, Variable]:
        self._refuse_hidden_parts()
        return {
            path: w for path, w in self._walk_weights(once=False) if getattr(w, "is_saved", True)
        }

    def _own_weights(self) -> list[tuple[str, Any]]:
        return sorted(super()._own_weights(), key=lambda item: isinstance(item[1], Buffer))

    def train(self, mode: bool = True) -> Self:
        """Have dropout and batch norm act as in training, as they do at first."""
        if not isinstance(mode, bool):
            raise WrongTypeError(
                f"train takes True or False, not a {type(mode).__name__}: it only sets the mode.",
                "To train, write teachflow.fit(model, loss, optimizer, data).",
            )
        self._refuse_hidden_parts()
        self._set_training(mode)
        return self

    def eval(self) -> Self:
        """Have dropout and batch norm act as in testing."""
        return self.train(False)

    def to(self, place: Place) -> Self:
        """Move the parameters and buffers. Eager ops on them then run there."""
        if not isinstance(place, Place):
            raise WrongTypeError(
                f"to needs a Place, not {place!r:.40}.",
                "Write .to(teachflow.CUDAPlace(0)) or .to(teachflow.CPUPlace()).",
            )
        place.activate()
        for weight, array in [(w, placed(w.load(), place.xp)) for _, w in self._walk_weights()]:
            weight.store(array)
        return self

    def extra_repr(self) -> str:
        """The settings that printing it shows."""
        return ""

    def _printed_settings(self) -> str:
        return self.extra_repr()

    def __repr__(self) -> str:
        return self._printed()

    # Taking in a part

    def __setattr__(self, name: str, value: Any) -> None:
        old = vars(self).get(name)
        if isinstance(old, Variable) and not isinstance(value, Variable | None):
            return self._assign(name, old, value)
        if isinstance(value, Parameter) and not value.is_named:
            if not isinstance(value, Buffer) and _is_in_forward():
                raise UsageError(
                    f"forward makes a new {type(self).__name__}.{name}, which fit would not train.",
                    "Make layers and parameters once, in __init__, and keep them as attributes.",
                )
            value.rename(joined(self._tree_path, name))
            vars(value)["_goes_by_path"] = True
        elif isinstance(value, Module) and value is not old:
            value._move_to(joined(self._tree_path, name))
        elif isinstance(value, list | tuple | dict | set):
            vars(self)["_is_checked"] = False
        inner = value.__wrapped__ if isinstance(value, Jitted) else None
        if isinstance(inner, Module) and (inner is old or inner not in self.modules()):
            raise WrongTypeError(
                "jit makes a function of a Module, and its parameters would not be saved.",
                f"Keep the Module itself as {name!r}, and give the whole network to jit.",
            )
        super().__setattr__(name, value)

    def _assign(self, name: str, variable: Variable, value: Any) -> None:
        if not isinstance(variable, Buffer):
            raise WrongTypeError(
                f"{name!r} is a Parameter, and a plain value in its place would not be trained.",
                f"Write self.{name}.assign(value), or give it a new nn.Parameter.",
            )
        variable.assign(value)

    def _move_to(self, path: str) -> None:
        """Layers, and parameters that were given no name, go by their paths in views and errors."""
        for inner, module in self._walk_modules(path):
            vars(module)["_tree_path"] = inner
        for inner, weight in self._walk_weights(path):
            if getattr(weight, "_goes_by_path", False):
                weight.rename(inner)

    def _refuse_hidden_parts(self) -> None:
        """Layers in a plain list would be left out of training, saving and `eval`."""
        modules = [module for _, module in self._walk_modules()]
        known = {*map(id, modules), *(id(weight) for _, weight in self._walk_weights())}
        for module in modules:
            for name, value in module._own_attributes():
                hidden = next((x for x in _parts_in(value) if id(x) not in known), None)
                if hidden is not None:
                    holder = "ModuleDict" if isinstance(value, dict) else "ModuleList"
                    holder = holder if isinstance(hidden, Tree) else "ParameterList"
                    raise WrongTypeError(
                        f"{type(module).__name__}.{name} is a plain {type(value).__name__}, so "
                        "what it holds is not among the parameters, and would not be saved.",
                        f"Write self.{name} = nn.{holder}(...), or keep each as an attribute.",
                    )
        for module in modules:
            vars(module)["_is_checked"] = True

    if not TYPE_CHECKING:  # mypy would take it for a promise that every name exists

        def __getattr__(self, name: str) -> Any:
            if hasattr(type(self), name):  # a property, whose own error is the one to see
                return object.__getattribute__(self, name)
            known = [key for key in dir(self) if not key.startswith("_")]
            fix = _HABITS.get(name) or suggestion(name, known)
            raise UnsupportedName(f"{type(self).__name__} has no {name!r}.", fix)


def as_input(value: Any) -> Tensor:
    """In the stepper, a NumPy array goes by the user's variable."""
    tensor = as_tensor(value)
    if isinstance(value, np.ndarray) and observers():
        tensor.name = variable_holding(value)
    return tensor


def _array_as_tensor(value: Any) -> Any:
    """So `forward` gets the same kind of argument in an eager call as under `jit` or `fit`."""
    return as_input(value) if type(value) is np.ndarray and value.dtype.kind in "biuf" else value


def _is_in_forward() -> bool:
    """Asking the stack when a parameter is made costs the far more frequent calls nothing."""
    frames = traceback.walk_stack(sys._getframe())
    return any(frame.f_code is Module.__call__.__code__ for frame, _ in frames)


def _parts_in(value: Any, depth: int = 3) -> Iterator[Tree | Parameter]:
    if isinstance(value, list | tuple | dict | set) and depth:
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, Tree | Parameter):
                yield item
            elif isinstance(item, int | float | str) or is_tensor(item):
                return  # data, which may be long
            else:
                yield from _parts_in(item, depth - 1)
