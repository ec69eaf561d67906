"""Transforms for any column: join others, change a dtype, encode a label, pad, cut or compare."""

import operator
from enum import Enum
from typing import Any

import numpy as np

from teachflow.core.arguments import brief, one_of, real_number, whole_number
from teachflow.core.errors import WrongTypeError, shape_text
from teachflow.data.sampling import generator_of
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.common import dtype
from teachflow.dialects.mindspore.dataset import _checks, _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._mapping import Step, steps_of
from teachflow.dialects.mindspore.dataset._transform import Transform
from teachflow.dialects.mindspore.dataset.config import _transform_stream
from teachflow.ops.weighted_losses import smoothed
from teachflow_kernels.classes import one_hot

__all__ = [
    "Compose", "Concatenate", "Duplicate", "Fill", "Mask", "OneHot", "PadEnd", "RandomApply",
    "RandomChoice", "RandomOrder", "Relational", "Slice", "TypeCast",
]  # fmt: skip


class _Several:
    """Transforms in a row. Values pass between them as they are, so a PIL picture stays one."""

    def __init__(self, transforms: Any) -> None:
        steps_of(type(self).__name__, transforms)
        self.transforms = list(transforms) if isinstance(transforms, list | tuple) else [transforms]

    def __call__(self, *values: Any) -> Any:
        return self._apply(*values)

    def _apply(self, *values: Any) -> Any:
        for step in self._chosen():
            values = _rows.call(step, values)
        return values[0] if len(values) == 1 else values

    def _chosen(self) -> list[Step]:
        return self.transforms


class Compose(_Several):
    """Each transform in turn."""

    @property
    def _steps(self) -> list[Step]:
        return steps_of("Compose", self.transforms)


class RandomApply(_Several):
    """All of the transforms with the chance `prob`, or else none."""

    def __init__(self, transforms: Any, prob: float = 0.5) -> None:
        super().__init__(transforms)
        self.prob = real_number("prob", prob, 0, 1)

    def _chosen(self) -> list[Step]:
        return self.transforms if generator_of(_transform_stream).random() < self.prob else []


class RandomChoice(_Several):
    """One of the transforms."""

    def _chosen(self) -> list[Step]:
        return [self.transforms[generator_of(_transform_stream).integers(len(self.transforms))]]


class RandomOrder(_Several):
    """All of the transforms, in a new order each time."""

    def _chosen(self) -> list[Step]:
        order = generator_of(_transform_stream).permutation(len(self.transforms))
        return [self.transforms[number] for number in order]


class TypeCast(Transform):
    def __init__(self, data_type: Any) -> None:
        self.data_type = dtype.pytype_to_dtype(data_type)

    def _apply(self, array: Any) -> Any:
        if _rows.is_text(array) != (self.data_type is dtype.string):
            raise DatasetError(
                "TypeCast does not turn text into numbers, or numbers into text.",
                "Use text.Lookup for words, and text.ToNumber for digits.",
            )
        return array.astype(self.data_type.dtype)


class OneHot(Transform):
    """A row of zeros for each label, with a 1 at the label. Smoothing spreads part of that 1."""

    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None:
        self.num_classes = whole_number("num_classes", num_classes)
        self.smoothing_rate = real_number("smoothing_rate", smoothing_rate, 0, 1)

    def _apply(self, array: Any) -> Any:
        labels, classes, rate = array.squeeze(), self.num_classes, self.smoothing_rate
        if labels.dtype.kind not in "iu" or labels.ndim > 1:
            raise DatasetError(
                f"OneHot takes a whole number or a row of them, not {array.dtype} "
                f"of shape {shape_text(array.shape)}.",
                "Check input_columns, or put TypeCast(mindspore.int32) first.",
            )
        if (outside := labels[(labels < 0) | (labels >= classes)]).size:
            raise DatasetError(
                f"OneHot({classes}) got the label {outside[0]}.",
                f"Labels run from 0 to {classes - 1}. Check num_classes.",
            )
        hot = one_hot(labels, classes, labels.dtype, allow_out_of_range=True)
        return smoothed(hot.astype("float64"), rate) if rate else hot


class PadEnd(Transform):
    """Pad or cut the end of each axis to `pad_shape`. None leaves an axis as it is."""

    def __init__(self, pad_shape: Any, pad_value: Any = None) -> None:
        self.pad_shape, self.pad_value = _checks.sizes("pad_shape", pad_shape), pad_value

    def _apply(self, array: Any) -> Any:
        return _rows.padded([array], self.pad_shape, self.pad_value)[0] if array.ndim else array


class Fill(Transform):
    def __init__(self, fill_value: Any) -> None:
        self.fill_value = fill_value

    def _apply(self, array: Any) -> Any:
        return np.full(array.shape, _rows.element_for(array, self.fill_value))


class Duplicate(Transform):
    """One column in, and two out."""

    def _apply(self, array: Any) -> Any:
        return array, array.copy()


class Slice(Transform):
    """For each axis: a number, a list of them, a slice, or None for all. No axis is lost."""

    def __init__(self, *slices: Any) -> None:
        for key in slices:
            if not (key is ... or isinstance(key, int | list | slice | None)):
                raise WrongTypeError(f"Slice got {brief(key)}.", "Give an int, list or slice.")
        self.slices = slices

    def _apply(self, array: Any) -> Any:
        for axis, key in enumerate(self.slices):
            if key not in (None, ...):
                try:
                    array = array[(slice(None),) * axis + ([key] if type(key) is int else key,)]
                except IndexError as error:
                    raise DatasetError(f"Slice does not fit: {error}.") from None
        return array


class Concatenate(Transform):
    """Join the columns' rows of values, between `prepend` and `append`."""

    def __init__(self, axis: int = 0, prepend: Any = None, append: Any = None) -> None:
        self.axis = one_of("axis", axis, (0, -1))
        self.prepend, self.append = prepend, append

    def __call__(self, *arrays: Any) -> Any:
        given = (self.prepend, *arrays, self.append)
        parts = [_rows.to_array(part) for part in given if part is not None]
        if {part.ndim for part in parts} != {1} or len(set(map(_rows.is_text, parts))) > 1:
            raise DatasetError("Concatenate joins arrays with one axis: all text, or all numbers.")
        return np.concatenate(parts)


class Relational(Enum):
    EQ, NE, GT, GE, LT, LE = range(6)


_COMPARISONS = (operator.eq, operator.ne, operator.gt, operator.ge, operator.lt, operator.le)


class Mask(Transform):
    """Where the values compare so with a constant."""

    def __init__(self, operator: Relational, constant: Any, dtype: Any = dtype.bool_) -> None:
        self.operator = one_of("operator", operator, list(Relational))
        self.constant, self._cast = constant, TypeCast(dtype)

    def _apply(self, array: Any) -> Any:
        compare = _COMPARISONS[self.operator.value]
        return self._cast(compare(array, _rows.element_for(array, self.constant)))


publish(globals())
