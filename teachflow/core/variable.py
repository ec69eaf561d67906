"""If tensors never change, how does a weight learn? A Variable moves on to a new tensor.

    >>> w = Parameter([1.0], name="w")
    >>> w.assign(w - 0.25)
    >>> w.numpy()
    array([0.75], dtype=float32)

Read `autodiff.py` next.
"""

from collections.abc import Mapping
from typing import Any, NoReturn
from weakref import ref

from teachflow.core.errors import UnsupportedName, UsageError, WrongTypeError
from teachflow.core.grouping import within
from teachflow.core.habits import refusing_habits
from teachflow.core.journal import about_to_change
from teachflow.core.mode import value_guards
from teachflow.core.program import current_block, next_serial, open_blocks
from teachflow.core.session import unique_name
from teachflow.core.tensor import OPS, Operand, Role, Spec, Tensor, describe_value, to_array
from teachflow_kernels.arrays import Array, host_copy


class Variable(Operand):
    """A name for one tensor after another."""

    persistent = False  # whether its value lasts from one run to the next
    trainable = False
    is_named = True
    keeps_history = True  # false in the dialects where only a tape records what is computed
    value: Tensor | None = None  # outside a Program, and between runs

    def __init__(self, name: str, spec: Spec) -> None:
        self.name, self.serial = name, next_serial()  # later ones have larger serials
        self.shape, self.dtype = spec

    @property
    def role(self) -> Role:
        return "parameter" if self.trainable else "state"

    def read(self) -> Tensor:
        if blocks := open_blocks.get():
            return blocks[-1].read(self)
        return self._present_value() if self.value is None else self.value

    def bind(self, tensor: Tensor) -> None:
        """Stand for this tensor from now on."""
        self.shape, self.dtype = tensor.shape, tensor.dtype
        if self.alias and tensor.name == self.name:
            tensor.alias = self.alias
        if blocks := open_blocks.get():
            blocks[-1].write(self, tensor)
        elif self.persistent:
            self.store(tensor.array)  # and forget how it was made: it is a new starting point
        else:
            self._replace(tensor)

    def go_by(self, alias: str) -> None:
        self.alias = alias
        if self.value is not None and self.value.name == self.name and not self.persistent:
            self.value.alias = alias

    def assign(self, value: Any) -> None:
        """Take a new value of the same shape and dtype. In a Program, do so on every run."""
        with within(phase="update") if self.trainable else within():
            new = OPS["assign"](self, value)
        new.name = self.name
        self.bind(new)

    def load(self) -> Array:
        for guard in value_guards.get():
            guard(self, "load")
        return self._present_value().array

    def store(self, array: Array) -> None:
        for guard in value_guards.get():
            guard(self, "store")
        value, role = Tensor.holding(array), self.role
        value._name, value.role, value.variable = self.name, role, self
        value.tracked = role == "parameter" and self.keeps_history
        self._replace(value)

    def _replace(self, value: Tensor) -> None:
        if self.value is not None:  # an undo goes back to the first value, and no further
            about_to_change(self, "_saved")
        self.value = value

    @property
    def _saved(self) -> tuple[ref[Tensor], Array]:
        """The value, for a journal. The tensor points back here, so it is held weakly."""
        value: Any = self.value
        return ref(value), value.array

    @_saved.setter
    def _saved(self, saved: tuple[ref[Tensor], Array]) -> None:
        if (tensor := saved[0]()) is None:
            self.store(saved[1])
        else:
            self.value = tensor  # a loss that was computed from it is still good

    def numpy(self) -> Any:
        return host_copy(self.load())

    def _carries_gradient(self) -> bool:
        return current_block() is not None or self._present_value()._carries_gradient()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy gets a tensor of its own, or its gradients would go to the original."""
        vars(self).update(state)
        if self.persistent and self.value is not None:
            self.store(self.value.array)

    def __getstate__(self) -> dict[str, Any]:
        if self.persistent and self.value is not None:
            return {**vars(self), "value": Tensor.holding(self.value.array)}
        return vars(self)

    def _present_value(self) -> Tensor:
        if self.value is None:
            raise UsageError(f"{self.name!r} has no value outside a run.", "Fetch it from one.")
        return self.value


def store_together(arrays: Mapping[Variable, Array]) -> None:
    """An interrupt that comes halfway is held back until the rest are stored too."""
    try:
        for variable, array in arrays.items():
            variable.store(array)
    except KeyboardInterrupt:
        store_together(arrays)
        raise


class Parameter(Variable):
    """A value that lasts between runs and, unless `trainable` is false, that optimizers change."""

    persistent = True

    @refusing_habits
    def __init__(
        self, value: Any, name: str | None = None, dtype: Any = None, trainable: bool = True
    ) -> None:
        if dtype is None and trainable and not hasattr(value, "__array__"):
            dtype = "float32"
        start = Tensor(to_array(value, dtype))
        if trainable and start.dtype.kind != "f":
            raise WrongTypeError(
                f"A parameter learns in small steps, so it cannot be {start.dtype}.",
                "Pass dtype='float32'.",
            )
        super().__init__(name or unique_name("parameter"), start.spec)
        self.is_named, self._trainable = bool(name), trainable
        self.store(start.array)

    @property
    def trainable(self) -> bool:
        """Whether optimizers change it. Set it to False to freeze the parameter."""
        return self._trainable

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self._trainable, value = trainable and self.dtype.kind == "f", self._present_value()
        value.tracked, value.role = self._trainable, self.role

    @property
    def requires_grad(self) -> NoReturn:
        raise UnsupportedName("A Parameter has no requires_grad.", "It is called trainable.")

    @requires_grad.setter
    def requires_grad(self, value: object) -> None:
        raise UnsupportedName("A Parameter has no requires_grad.", "It is called trainable.")

    def assign(self, value: Any) -> None:
        super().assign(value)
        if current_block() and not self.trainable:  # a starting point, as it is outside a Program
            self.read().stop_gradient = True

    def rename(self, name: str) -> None:
        self.name = self._present_value().name = name
        self.is_named, self.alias = True, ""

    def __bool__(self) -> bool:
        return bool(self.read())  # in a Program, an `if` on today's value would be a silent bug

    def __index__(self) -> int:
        return self.read().__index__()

    def __repr__(self) -> str:
        return describe_value("Parameter", self.numpy(), f", name={self.name!r}")
