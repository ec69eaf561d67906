"""Fluid's Variable, which a layer returns: a name in a Program, or in dygraph mode a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from teachflow.core.conversions import NumPyAware
from teachflow.core.errors import NoValueError, UsageError
from teachflow.core.naming import label_now
from teachflow.core.notation import Arithmetic
from teachflow.core.op import Op
from teachflow.core.source import user_source
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.paddle._names import missing_attribute
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._dtypes import VarType, var_type
from teachflow.dialects.paddle.fluid._scope import Cell, ScopedCell
from teachflow.dialects.paddle.fluid.operators.table import Lod
from teachflow.dialects.surface import note_quirk


class Variable(Arithmetic["Variable"], NumPyAware):
    _reductions, _shape_of = "layers.mean or layers.reduce_sum", "layers.shape"
    _ops: Mapping[str, Callable[..., Variable]]  # `_sugar.py` fills it, from above the Builder
    is_data = False
    _is_parameter = _eager = _checks_feed = _shows_lod_level = _stop_gradient = False
    _lod: Lod | None = None
    _element: Spec | None = None  # what a tensor array holds
    _element_lod: Lod | None = None  # if all that it holds have the same
    _trained: Sequence[Variable] = ()  # if an optimizer owns this one, that optimizer's parameters
    _asks_for_gradient = False  # stop_gradient was set to False, and is not merely so by default

    def __init__(self, name: str, spec: Spec, persistable: bool = False) -> None:
        self._cell = Cell(name, spec) if self._eager else ScopedCell(name, spec)
        self._cell.persistent = persistable
        self._home = _program.default_main_program()
        if not self._eager:
            self._home._vars[name] = self

    @property
    def name(self) -> str:
        return self._cell.name

    @property
    def shape(self) -> Any:
        return tuple(-1 if size is None else size for size in (self._element or self._cell).shape)

    @property
    def dtype(self) -> VarType:
        return var_type((self._element or self._cell).dtype)

    @property
    def lod_level(self) -> int:
        return self._lod.level if self._lod else 0

    @property
    def block(self) -> _program.Block:
        return self._home.global_block()

    @property
    def persistable(self) -> bool:
        return self._cell.persistent

    @persistable.setter
    def persistable(self, lasts: bool) -> None:
        self._cell.persistent = lasts
        self._home._core.plans.clear()

    @property
    def stop_gradient(self) -> bool:
        return self._stop_gradient

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        self._stop_gradient, self._asks_for_gradient = stop, not stop
        if self._cell.value is not None:  # in dygraph mode, also for what has already read it
            self._cell.value.stop_gradient = stop

    def _read(self) -> Tensor:
        """Its value at this point. Call it inside `_program.building()`."""
        if self._eager != _program.in_dygraph_mode():
            raise UsageError(
                f"{self.name!r} was made {'inside' if self._eager else 'outside'} dygraph.guard(), "
                "and cannot be used here.",
                "Pass the numbers instead: .numpy() on the way out, to_variable on the way in.",
            )
        variable = self
        if self.persistable and not self._eager:  # a parameter may serve several programs
            variable = _program.default_main_program()._vars.setdefault(self.name, self)
        return variable._cell.read()

    def _bind(self, tensor: Tensor) -> Variable:
        """Stand for a new tensor from now on, and lend it our name."""
        tensor.name = self.name
        self._cell.bind(tensor)
        return self

    def _apply_core_op(self, op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> Any:
        """What lets an op from `teachflow.ops` or `define_op` take Fluid variables."""
        return self._ops["apply"](op, operands, attrs)

    def astype(self, dtype: Any) -> Variable:
        return self._ops["cast"](self, dtype)

    def __getitem__(self, key: Any) -> Variable:
        return self._ops["slice"](self, key)

    def _spec(self) -> Spec:
        return self._element or self._cell.spec

    def _carries_gradient(self) -> bool:
        return not self._eager or self._read()._carries_gradient()

    def numpy(self) -> Any:
        raise UsageError(
            f"{label_now(self._cell)!r} is part of a Program, so it has a value only while "
            "that runs.",
            "Compute with fluid.layers, not NumPy, and put it in the fetch_list of Executor.run.",
        )

    def __bool__(self) -> bool:
        if re.match(r"while\b", user_source().text):  # Fluid writes operators until memory ends
            raise UsageError(
                "Python's `while` would never stop: it runs as the Program is built, when a "
                "Variable has no value and always counts as true.",
                "Use layers.while_loop, which decides as the Program runs.",
            )
        if self._cell.dtype.kind == "b":
            raise NoValueError(
                f"Python cannot tell whether {label_now(self._cell)!r} is true: `if`, `and`, `or`, "
                "`not` and `in` run as the Program is built, when a comparison has no value yet.",
                "Use layers.cond, logical_and, logical_or or logical_not. To find a Variable in a "
                "list, compare names.",
            )
        note_quirk(  # `if bias:` is how many programs ask whether it is None
            "A Variable has no value yet, so to Python's `if` it is always true. Use layers.cond."
        )
        return True

    def _describe_(self) -> Any:
        """For `show`: the value of one that keeps it between runs, or else its Program."""
        if not self.persistable:
            return self._home._core
        value = Tensor.holding(self._cell.load())
        value.name = self.name
        return value

    def __repr__(self) -> str:
        """The description that Fluid prints, which is its file format spelt out."""
        is_array = self._cell.dtype.kind == "O"
        inner = ["tensor {", f"  data_type: {self.dtype.name}"]
        inner += [*(f"  dims: {size}" for size in self.shape), "}"]
        inner += [f"lod_level: {self.lod_level}"] * self._shows_lod_level
        lines = [f'name: "{self.name}"', "type {"]
        lines += (
            ["  type: LOD_TENSOR_ARRAY", "  tensor_array {"]
            if is_array
            else ["  type: LOD_TENSOR", "  lod_tensor {"]
        )
        lines += [*(f"    {line}" for line in inner), "  }", "}"]
        lines += [f"persistable: {str(self.persistable).lower()}"]
        lines += ["need_check_feed: true"] * self._checks_feed
        return "\n".join(lines) + "\n"

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Variable", name)


class Parameter(Variable):
    """A variable that lasts between runs, and that optimizers change if it is trainable."""

    _is_parameter = True
    _trainable = False  # apart from the cell's, which a Program's clones share
    regularizer: Any = None
    gradient_clip_attr: Any = None
    optimize_attr: dict[str, float]

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, learns: bool) -> None:
        self._trainable = self._cell.trainable = learns
        self.stop_gradient = not learns
