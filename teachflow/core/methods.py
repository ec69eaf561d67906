"""The methods that a tensor shares with a NumPy array. Each one calls a function of `ops`."""

from __future__ import annotations

import inspect
import math
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

from teachflow.core import habits
from teachflow.core.errors import NoValueError, Shape, UsageError, WrongTypeError, shape_text
from teachflow_kernels.arrays import Axes

if TYPE_CHECKING:
    from teachflow.core.tensor import Tensor

# Ops are built on tensors, so `teachflow.ops` cannot be imported here. It fills this in instead.
ops = SimpleNamespace()


class Methods:
    shape: Shape
    dtype: np.dtype[Any]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        if None in self.shape:
            raise NoValueError(
                f"The size of a tensor of shape {shape_text(self.shape)} is known only in a run.",
                "Write x.shape[1] for one known size, or ops.shape_of(x)[0] for an unknown one.",
            )
        return habits.Size(math.prod(cast(tuple[int, ...], self.shape)))

    @property
    def T(self) -> Tensor:
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        return self._apply("matrix_transpose")

    def __getitem__(self, key: Any) -> Tensor:
        return self._apply("index", key)

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise WrongTypeError(
            "A tensor never changes, so its items cannot be assigned.",
            "Make a new one with ops.where(mask, value, x), or collect rows in a list for "
            "ops.stack. A Parameter takes a whole new value with assign.",
        )

    def astype(self, dtype: Any) -> Tensor:
        """The same numbers as another dtype."""
        return self._apply("cast", dtype)

    def copy(self) -> Tensor:
        """The present value, through which gradients still flow."""
        return self._apply("copy")

    def reshape(self, *shape: Any) -> Tensor:
        """The elements in a new shape, given as sizes or as one tuple. One size may be -1."""
        return self._apply("reshape", _one_or_many(shape))

    def flatten(self, *order: Any) -> Tensor:
        """All the elements as one vector."""
        if order not in [(), ("C",)]:
            raise UsageError("flatten joins all axes, row by row.", habits.KEYWORDS["start_dim"])
        return self.reshape(-1)

    def squeeze(self, axis: Axes = None) -> Tensor:
        """Without these axes of size 1, or without all of them."""
        return self._apply("squeeze", axis)

    def transpose(self, *axes: Any) -> Tensor:
        """The axes in a new order, which names every one of them. With none, they are reversed."""
        if len(axes) == 2 and (self.ndim > 2 or (axes[0] in (0, -2) and axes[1] in (1, -1))):
            raise UsageError(
                f"transpose takes the new order of all {self.ndim} axes, as in NumPy, so {axes} "
                f"{'names too few' if self.ndim > 2 else 'would swap nothing'}.",
                f"To swap two axes, write x.swapaxes{axes}.",
            )
        return self._apply("transpose", None if axes in [(), (None,)] else _one_or_many(axes))

    def swapaxes(self, axis1: int, axis2: int) -> Tensor:
        """With two axes in each other's place."""
        return self._apply("swapaxes", axis1, axis2)

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """The total along `axis`, or of all elements. Booleans and integers add up as int64."""
        return self._counted()._apply("sum", axis, keepdims)

    def prod(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """The product along `axis`, or of all elements."""
        return self._counted()._apply("prod", axis, keepdims)

    def cumsum(self, axis: int | None = None) -> Tensor:
        """The running total along `axis`, or of all elements."""
        return self._counted()._apply("cumsum", axis)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """The average along `axis`, or of all elements. Booleans and integers give float32."""
        return self._statistic("mean", axis, keepdims)

    def var(self, axis: Axes = None, *, ddof: int = 0, keepdims: bool = False) -> Tensor:
        """The mean square distance from the mean, with `ddof` fewer in the count."""
        return self._statistic("variance", axis, keepdims, ddof)

    def std(self, axis: Axes = None, *, ddof: int = 0, keepdims: bool = False) -> Tensor:
        """The square root of `var`."""
        return self._statistic("standard_deviation", axis, keepdims, ddof)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """The largest element along `axis`, or of all. `argmax` gives its position."""
        return self._apply("max", axis, keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """The smallest element along `axis`, or of all."""
        return self._apply("min", axis, keepdims)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
        """The position of the first largest element."""
        return self._apply("argmax", axis, keepdims)

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
        """The position of the first smallest element."""
        return self._apply("argmin", axis, keepdims)

    def argsort(self, axis: int | None = -1) -> Tensor:
        """The positions that would sort the elements."""
        return self._apply("argsort", axis)

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """Whether some element is true, or not zero."""
        return self.astype(bool).sum(axis, keepdims=keepdims) > 0

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
        """Whether every element is true, or not zero."""
        return ~(~self.astype(bool)).any(axis, keepdims=keepdims)

    def clip(self, min: Any = None, max: Any = None) -> Tensor:
        """Each element kept between two bounds, either of which may be None."""
        return self._apply("clip", min, max)

    def round(self, decimals: int = 0) -> Tensor:
        """Rounded to so many decimals. A half goes to the even neighbour."""
        return self._apply("rounded", decimals)

    ravel, __pos__ = flatten, copy

    def _apply(self, function: str, *arguments: Any) -> Tensor:
        result: Tensor = getattr(ops, function)(self, *arguments)
        return result

    def _counted(self) -> Methods:
        return self if self.dtype.kind == "f" or self.dtype.itemsize == 8 else self.astype("int64")

    def _statistic(self, function: str, *arguments: Any) -> Tensor:
        if self.dtype.kind == "f":
            return self._apply(function, *arguments)
        return self.astype("float64")._apply(function, *arguments).astype("float32")

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in habits.ATTRIBUTES]


def _one_or_many(given: tuple[Any, ...]) -> tuple[Any, ...]:
    """The numbers of `f(2, 3)` or of `f((2, 3))`."""
    is_packed = len(given) == 1 and np.ndim(given[0]) > 0
    return tuple(given[0]) if is_packed else given


for _name, _method in list(vars(Methods).items()):
    if inspect.isfunction(_method) and not _name.startswith("_"):
        setattr(Methods, _name, habits.refusing_habits(_method))
for _name in habits.ATTRIBUTES:
    setattr(Methods, _name, habits.absent(_name))
