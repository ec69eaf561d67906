"""Parameter: a Tensor whose value lives in a core Variable, and is read at each use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.arguments import flag
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.grouping import within
from teachflow.core.journal import change
from teachflow.core.program import current_block, outside_blocks
from teachflow.core.session import unique_name
from teachflow.dialects.mindspore._names import missing_attribute, publish
from teachflow.dialects.mindspore._tensor import Tensor, detached, stored_as, unwrap, wrap
from teachflow.dialects.mindspore.common.dtype import Type, pytype_to_dtype
from teachflow.dialects.mindspore.common.initializer import initializer
from teachflow.dialects.taped import Taped

UNNAMED = "Parameter#"  # how the name starts of one that was given none, until a Cell takes it


class Parameter(Tensor):
    """A tensor that lasts and, if it `requires_grad`, that training changes."""

    def __init__(
        self,
        default_input: Any,
        name: str | None = None,
        requires_grad: bool = True,
        layerwise_parallel: bool = False,
        parallel_optimizer: bool = True,
    ) -> None:
        with outside_blocks():
            start = Tensor(default_input)._core
        if start.array is None:
            raise UsageError(
                "A Parameter cannot start from a tensor of a graph that is being compiled.",
                "Create it in __init__, not in construct.",
            )
        self._variable = Taped("", start.spec)
        self._variable.store(start.array.copy())  # from_numpy may have lent it the array
        self.name = unique_name(UNNAMED).replace("_", "") if name is None else name
        self._variable.is_named = name is not None
        self.requires_grad, self.layerwise_parallel = requires_grad, layerwise_parallel

    @property
    def _core(self) -> core.Tensor:  # type: ignore[override]
        return self._variable.read()

    @property
    def shape(self) -> Any:
        return self._variable.shape

    @property
    def dtype(self) -> Type:
        return pytype_to_dtype(self._variable.dtype)

    @property
    def name(self) -> str:
        return self._variable.name

    @name.setter
    def name(self, name: str) -> None:
        if not isinstance(name, str):
            raise UsageError(
                f"A Parameter's name is a string, not {name!r:.40}.",
                "A dtype goes inside: Parameter(Tensor(values, dtype), name='w').",
            )
        self._variable.name, self._variable.is_named, self._variable.alias = name, True, ""
        self._variable.store(self._variable.load())

    @property
    def requires_grad(self) -> bool:
        return self._variable.trainable

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        self._variable.trainable = flag("requires_grad", wanted)
        self._variable.store(self._variable.load())

    def set_data(self, data: Any) -> Parameter:
        """Take these values, in the dtype that it has now. One number fills it."""
        if not isinstance(data, Tensor | int | float):
            raise WrongTypeError(
                f"set_data needs a Tensor, not a {type(data).__name__}.",
                "Write set_data(Tensor(values)).",
            )
        new = unwrap(
            data if isinstance(data, Tensor) else initializer(data, self.shape, self.dtype)
        )
        if new.dtype.kind == "f" and self._variable.dtype.kind != "f":
            raise WrongTypeError(
                f"{self.name!r} is {self.dtype}, so it cannot take floats.",
                "A Parameter keeps its first dtype. Start it from floats: 2.0, and not 2.",
            )
        self._become(stored_as(new, self.dtype))
        return self

    assign_value = set_data

    def _data(self) -> Tensor:
        return self._share_with(_Data(self), None)

    def _frozen_(self) -> Any:
        return self  # a graph reads it on every run

    @property
    def default_input(self) -> Tensor:
        return self.value()

    @default_input.setter
    def default_input(self, data: Any) -> None:
        self.set_data(data)

    def clone(self, init: Any = "same") -> Parameter:
        """Another parameter like this one, with the same values or with those of an initializer."""
        same = isinstance(init, str) and init == "same"
        start = self if same else initializer(init, self.shape, self.dtype)
        return Parameter(start, self.name, self.requires_grad, self.layerwise_parallel)

    def _become(self, new: core.Tensor) -> None:
        variable = self._variable
        if current_block():
            self._assign(new)
        else:
            self._stop_sharing()
            change(variable, shape=new.shape, dtype=new.dtype)
            variable.store(new.array.copy())

    def _assign(self, new: core.Tensor) -> None:
        """As an operator does it: seen by the views, and repeated by every run of a graph."""
        if new.shape != self.shape:
            raise ShapeError(
                f"{self.name!r} has shape {self.shape}, but the new value has shape {new.shape}."
            )
        with within(phase="update") if self.requires_grad else within():
            self._variable.assign(stored_as(new, self.dtype))

    def __repr__(self) -> str:
        facts = f"shape={self.shape}, dtype={self.dtype}, requires_grad={self.requires_grad}"
        return f"Parameter (name={self.name}, {facts})"

    __str__ = __repr__

    def __copy__(self) -> Parameter:
        return self.clone()

    def __reduce__(self) -> Any:
        return Parameter, (self.asnumpy(), self.name, self.requires_grad, self.layerwise_parallel)

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, name, "Parameter", "Tensor")

    def _describe_(self) -> Any:
        return self._variable.value


class _Data(Tensor):
    """`parameter.data`. It follows training, until the parameter gets new data as a whole."""

    def __init__(self, parameter: Tensor) -> None:
        self._source = parameter

    @property
    def _core(self) -> core.Tensor:  # type: ignore[override]
        return detached(self._source._core)

    @property
    def shape(self) -> Any:
        return self._source.shape

    def _assign(self, new: core.Tensor) -> None:
        self._source._assign(new)
        self._source._refresh_views()

    def _become(self, new: core.Tensor) -> None:
        self._source._become(new)

    def _leave_base_(self) -> None:
        if not current_block():
            self._source = wrap(self._source._core)

    def _frozen_(self) -> Any:
        return self._source._frozen_()

    def __getattr__(self, name: str) -> Any:
        """In MindSpore 1.0 it was the parameter itself, with `name` and `set_data`."""
        return super().__getattr__(name) if name.startswith("_") else getattr(self._source, name)


class ParameterTuple(tuple[Parameter, ...]):
    """Parameters that belong together, such as those that an optimizer trains."""

    def __new__(cls, iterable: Iterable[Parameter]) -> ParameterTuple:
        parameters = tuple(iterable)
        for item in parameters:
            if not isinstance(item, Parameter):
                raise WrongTypeError(
                    f"Parameters are needed here, but one item is a {type(item).__name__}.",
                    "Pass net.trainable_params().",
                )
        return super().__new__(cls, parameters)

    def clone(self, prefix: str, init: Any = "same") -> ParameterTuple:
        """A clone of each, named `prefix.name`."""
        clones = ParameterTuple(parameter.clone(init) for parameter in self)
        for clone in clones:
            clone.name = f"{prefix}.{clone.name}"
        return clones


__all__ = ["Parameter", "ParameterTuple"]
publish(globals())
