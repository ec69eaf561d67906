"""Layers that rearrange one input, or join several."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, ClassVar

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.keras._layer import Layer, core_call
from teachflow.dialects.tensorflow.keras._settings import find
from teachflow.dialects.tensorflow.keras._tensors import floats
from teachflow.graphs.nests import leaves
from teachflow.ops.composites import move_axis
from teachflow.ops.dynamic import broadcast_to, reshaped, sizes_of


class Flatten(Layer):
    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        batch, *sizes = sizes_of(inputs)
        return reshaped(inputs, [batch, math.prod(sizes)])


class Reshape(Layer):
    target_shape: Any

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        batch, *sizes = sizes_of(inputs)
        given, whole = math.prod(n for n in self.target_shape if n != -1), math.prod(sizes)
        if isinstance(whole, int) and (
            whole % given if -1 in self.target_shape else whole != given
        ):
            raise ShapeError(
                f"it cannot make {tuple(self.target_shape)} of a sample of shape {tuple(sizes)}.",
                "Leave the batch out of the target shape, and keep the number of elements.",
            )
        return reshaped(
            inputs, [batch, *(whole // given if n == -1 else n for n in self.target_shape)]
        )


class Permute(Layer):
    dims: Any

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        return ops.transpose(inputs, (0, *self.dims))


class RepeatVector(Layer):
    n: int
    _takes = "batch, features"

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        batch, width = sizes_of(inputs)
        return broadcast_to(inputs[:, None], [batch, self.n, width])


class TimeDistributed(Layer):
    """The same layer on each step of a sequence. As in Keras 3, a mask ends here."""

    layer: Any

    def _set_up(self) -> None:
        self.layer = find(self.layer, "layers", "models")
        if not isinstance(self.layer, Layer):
            raise UsageError("TimeDistributed needs a layer.", "Wrap a function in Lambda.")

    def call(self, inputs: Any) -> Any:
        batch, steps, *sizes = sizes_of(x := unwrap(inputs))
        y = unwrap(self.layer(wrap(reshaped(x, [batch * steps, *sizes]))))
        return wrap(reshaped(y, [batch, steps, *sizes_of(y)[1:]]))


class _Merge(Layer):
    _of_two: ClassVar[Callable[..., Tensor]]

    @core_call
    def call(self, inputs: list[Tensor]) -> Tensor:
        if not isinstance(inputs, list | tuple) or not inputs:
            name = type(self).__name__
            raise UsageError(f"{name} takes a list of tensors.", f"Write {name}()([a, b]).")
        is_mixed = len({x.dtype for x in inputs}) > 1
        return self._join([floats(x, self.dtype) for x in inputs] if is_mixed else list(inputs))

    def _join(self, parts: list[Tensor]) -> Tensor:
        rank = max(x.ndim for x in parts)  # new axes go after the batch
        parts = [x[:, *[None] * (rank - x.ndim)] if x.ndim < rank else x for x in parts]
        return reduce(type(self)._of_two, parts)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        masks = leaves(mask)
        return reduce(ops.logical_or, masks) if len(masks) == len(inputs) else None


class Add(_Merge):
    _of_two = ops.add


class Subtract(_Merge):
    _of_two = ops.subtract


class Multiply(_Merge):
    _of_two = ops.multiply


class Maximum(_Merge):
    _of_two = ops.maximum


class Minimum(_Merge):
    _of_two = ops.minimum


class Average(Add):
    def _join(self, parts: list[Tensor]) -> Tensor:
        return super()._join(parts) / len(parts)


class Concatenate(_Merge):
    axis: int = -1

    def _join(self, parts: list[Tensor]) -> Tensor:
        return ops.concat(parts, self.axis)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if not leaves(mask) or self.axis in (-1, len(inputs[0].shape) - 1):
            return super().compute_mask(inputs, mask)
        full = [ops.ones_like(x[..., 0]) > 0 if m is None else m for x, m in zip(inputs, mask)]
        return ops.concat(full, self.axis % len(inputs[0].shape))


class Dot(_Merge):
    axes: Any
    normalize: bool = False

    def _join(self, parts: list[Tensor]) -> Tensor:
        axes = [self.axes] * 2 if isinstance(self.axes, int) else self.axes
        if len(parts) != 2 or not all(x.ndim in (2, 3) for x in parts):
            shapes = ", ".join(shape_text(x.shape) for x in parts)
            raise ShapeError(f"it takes two batches of vectors or matrices, not {shapes}.")
        a, b = (move_axis(x, axis, -1) for x, axis in zip(parts, axes))
        if self.normalize:
            a, b = (
                x / ops.sqrt(ops.maximum((x * x).sum(-1, keepdims=True), 1e-14)) for x in (a, b)
            )
        i, j = "i" * (a.ndim - 2), "j" * (b.ndim - 2)
        products = ops.einsum(f"b{i}k,b{j}k->b{i}{j}", a, b)
        return products if i or j else products[:, None]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return None


def _at_once(kind: type) -> Callable[..., Any]:
    return lambda inputs, *args, **kwargs: kind(*args, **kwargs)(inputs)


add, subtract, multiply, maximum = map(_at_once, (Add, Subtract, Multiply, Maximum))
minimum, average, concatenate, dot = map(_at_once, (Minimum, Average, Concatenate, Dot))
