"""Python's operators, such as `x + y`. Each stands for one op, which it finds by name.

Gradient rules are written with these operators too, so this file sits below the ops and imports
none of them. Read `op.py` next.
"""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class Arithmetic(Generic[Result]):
    _ops: Mapping[str, Callable[..., Result]]  # a subclass supplies the table

    __hash__ = object.__hash__

    # fmt: off
    def __add__(self, other: Any) -> Result: return self._ops["add"](self, other)
    def __radd__(self, other: Any) -> Result: return self._ops["add"](other, self)
    def __sub__(self, other: Any) -> Result: return self._ops["subtract"](self, other)
    def __rsub__(self, other: Any) -> Result: return self._ops["subtract"](other, self)
    def __mul__(self, other: Any) -> Result: return self._ops["multiply"](self, other)
    def __rmul__(self, other: Any) -> Result: return self._ops["multiply"](other, self)
    def __truediv__(self, other: Any) -> Result: return self._ops["divide"](self, other)
    def __rtruediv__(self, other: Any) -> Result: return self._ops["divide"](other, self)
    def __floordiv__(self, other: Any) -> Result: return self._ops["floor_divide"](self, other)
    def __rfloordiv__(self, other: Any) -> Result: return self._ops["floor_divide"](other, self)
    def __mod__(self, other: Any) -> Result: return self._ops["remainder"](self, other)
    def __rmod__(self, other: Any) -> Result: return self._ops["remainder"](other, self)
    def __pow__(self, other: Any) -> Result: return self._ops["power"](self, other)
    def __rpow__(self, other: Any) -> Result: return self._ops["power"](other, self)
    def __neg__(self) -> Result: return self._ops["negative"](self)
    def __lt__(self, other: Any) -> Result: return self._ops["less"](self, other)
    def __le__(self, other: Any) -> Result: return self._ops["less_equal"](self, other)
    def __gt__(self, other: Any) -> Result: return self._ops["greater"](self, other)
    def __ge__(self, other: Any) -> Result: return self._ops["greater_equal"](self, other)
    # fmt: on

    def __eq__(self, other: Any) -> Any:
        return NotImplemented if other is None else self._ops["equal"](self, other)

    def __ne__(self, other: Any) -> Any:
        return NotImplemented if other is None else self._ops["not_equal"](self, other)


class Notation(Arithmetic[Result]):
    """Also the operators that Fluid lacks."""

    # fmt: off
    def __matmul__(self, other: Any) -> Result: return self._ops["matmul"](self, other)
    def __rmatmul__(self, other: Any) -> Result: return self._ops["matmul"](other, self)
    def __abs__(self) -> Result: return self._ops["abs"](self)
    def __and__(self, other: Any) -> Result: return self._ops["logical_and"](self, other)
    def __or__(self, other: Any) -> Result: return self._ops["logical_or"](self, other)
    def __invert__(self) -> Result: return self._ops["logical_not"](self)
    def __rand__(self, other: Any) -> Result: return self._ops["logical_and"](other, self)
    def __ror__(self, other: Any) -> Result: return self._ops["logical_or"](other, self)
    # fmt: on
