"""TensorShape and TensorSpec: what is known of a tensor without its numbers."""

import math
import operator
from collections.abc import Iterator
from typing import Any

from teachflow.core.errors import OutOfRangeError, Shape, UsageError, WrongTypeError
from teachflow.core.tensor import Spec
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow.dtypes import as_dtype, float32
from teachflow.ops.shapes import differ


class TensorShape:
    """A list of sizes. A size may be None, for unknown, and so may the whole list."""

    def __init__(self, dims: Any) -> None:
        self._dims: Shape | None
        if dims is None or isinstance(dims, TensorShape):
            self._dims = None if dims is None else dims._dims
            return
        try:
            sizes = dims if hasattr(dims, "__iter__") else [dims]
            self._dims = tuple(None if size is None else operator.index(size) for size in sizes)
        except TypeError:
            raise WrongTypeError(
                f"{dims!r:.60} is no shape.", "Give whole numbers or None, such as [None, 3]."
            ) from None
        if any(size and size < 0 for size in self._dims):
            raise UsageError(f"{dims!r:.60} has a negative size.", "Write None for an unknown one.")

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    ndims = rank

    def as_list(self) -> list[int | None]:
        if self._dims is None:
            raise UsageError("This shape is unknown, so it has no list of sizes.")
        return list(self._dims)

    def is_fully_defined(self) -> bool:
        return self._dims is not None and None not in self._dims

    def num_elements(self) -> int | None:
        return math.prod(size or 0 for size in self) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        mine, theirs = self._dims, TensorShape(other)._dims
        if mine is None or theirs is None:
            return True
        return len(mine) == len(theirs) and not any(map(differ, mine, theirs))

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            raise UsageError(f"Shapes {self} and {TensorShape(other)} are incompatible.")

    def merge_with(self, other: Any) -> "TensorShape":
        """All that the two shapes together tell of one tensor."""
        self.assert_is_compatible_with(other := TensorShape(other))
        if not self or not other:
            return self or other
        return TensorShape([n if m is None else m for m, n in zip(self, other)])

    def concatenate(self, other: Any) -> "TensorShape":
        other = TensorShape(other)
        return TensorShape([*self, *other] if self and other else None)

    __add__ = concatenate

    def __radd__(self, other: Any) -> "TensorShape":
        return TensorShape(other) + self

    def __getitem__(self, key: int | slice) -> Any:
        if isinstance(key, slice):
            return TensorShape(self._dims and self._dims[key])
        if self._dims is not None and not -len(self._dims) <= key < len(self._dims):
            raise OutOfRangeError(f"The shape {self} has no axis {key}.", "Axes count from 0.")
        return self._dims and self._dims[key]

    def __iter__(self) -> Iterator[int | None]:
        return iter(self.as_list())

    def __len__(self) -> int:
        return len(self.as_list())

    def __bool__(self) -> bool:
        return self._dims is not None

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == TensorShape(other)._dims
        except (WrongTypeError, UsageError):
            return False

    def __hash__(self) -> int:
        return hash(self._dims)

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "TensorShape", name)

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)

    def __repr__(self) -> str:
        return f"TensorShape({self.as_list() if self else None})"


class TensorSpec:
    """The shape and dtype that a tensor must have."""

    def __init__(self, shape: Any, dtype: Any = float32, name: str | None = None) -> None:
        self.shape, self.dtype, self.name = TensorShape(shape), as_dtype(dtype), name

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> "TensorSpec":
        return cls(tensor.shape, tensor.dtype, name)

    @classmethod
    def from_spec(cls, spec: "TensorSpec", name: str | None = None) -> "TensorSpec":
        return cls(spec.shape, spec.dtype, name or spec.name)

    @property
    def _core(self) -> Spec:
        """The core's form, in which the number of axes is always known."""
        if not self.shape:
            raise UsageError(
                "teachflow needs to know how many axes a tensor has.",
                "Give a shape with None for each size that varies, such as [None, None].",
            )
        return Spec(tuple(self.shape), self.dtype._core)

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        other = spec_or_tensor
        return self.dtype == other.dtype and self.shape.is_compatible_with(other.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorSpec) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "TensorSpec", name)

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"
