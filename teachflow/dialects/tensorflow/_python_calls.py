"""Ordinary Python inside a graph, such as a `map`, where it runs as one op."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.errors import UsageError, shape_text
from teachflow.core.program import current_block
from teachflow.dialects.tensorflow._arrays import to_numpy
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tensor import SymbolicTensor, unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import DType, as_dtype
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import Array


def py_function(func: Any, inp: Sequence[Any], Tout: Any, name: str | None = None) -> Any:
    """`func` of eager tensors, on every run. In a graph its gradient is refused."""
    return _call(func, inp, Tout, wrap, "py_function")


def numpy_function(
    func: Any, inp: Sequence[Any], Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    """`func` of NumPy arrays, on every run."""
    return _call(func, inp, Tout, lambda tensor: to_numpy(tensor.array), "numpy_function")


class Shapeless(SymbolicTensor):
    """What Python will return. A `map` can pass it on, but ops need `set_shape` first."""

    __slots__ = ("differentiable", "loose")
    loose: core.Tensor  # whose shape means nothing
    differentiable: bool  # in TensorFlow, and so teachflow must not drop the gradient

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._core.shape if self.has_shape() else None)

    @property
    def dtype(self) -> DType:
        return as_dtype(self.loose.dtype)

    @property
    def name(self) -> str:
        return f"{self.loose.name}:0"

    def has_shape(self) -> bool:
        try:
            return self._core is not None
        except UsageError:
            return False

    def set_shape(self, shape: Any) -> None:
        spec = TensorSpec(self.shape.merge_with(shape), self.dtype)
        check, refuses = partial(_checked, spec), self.differentiable
        [self._core] = call_python(check, [self.loose], [spec._core], "set_shape", refuses)

    def __getattr__(self, name: str) -> Any:
        if name == "_core":
            raise UsageError(
                "teachflow needs to know how many axes the result of a Python function has.",
                "Say so first, as in result.set_shape([None, 3]).",
            )
        return super().__getattr__(name)


def _call(func: Any, inp: Sequence[Any], Tout: Any, given: Callable[..., Any], title: str) -> Any:
    several = isinstance(Tout, list | tuple)
    dtypes = [as_dtype(dtype) for dtype in (Tout if several else [Tout])]

    def compute(tensors: Sequence[core.Tensor]) -> list[core.Tensor]:
        returned = func(*map(given, tensors))
        is_many = several and isinstance(returned, list | tuple)
        values = returned if is_many else [returned] * bool(dtypes)
        results = [unwrap(value, dtype) for value, dtype in zip(values, dtypes)]
        found = [as_dtype(result.dtype) for result in results]
        if len(values) != len(dtypes) or found != dtypes:
            raise InvalidArgumentError(
                f"{title} was told Tout={dtypes}, but got {len(values)} results: {found}.",
                "Give one dtype for each result.",
            )
        return results

    def on_arrays(*arrays: Array) -> list[Array]:
        return [result.array for result in compute(list(map(core.Tensor.holding, arrays)))]

    inputs = [x.loose if isinstance(x, Shapeless) else unwrap(x) for x in inp]
    if current_block():
        specs = [core.Spec((), dtype._core) for dtype in dtypes]
        differentiable = title == "py_function"
        results = call_python(on_arrays, inputs, specs, title, differentiable)
        outputs: list[Any] = [_shapeless(result, differentiable) for result in results]
    else:
        outputs = list(map(wrap, compute(inputs)))
    return outputs if several else outputs[0]


def _shapeless(tensor: core.Tensor, differentiable: bool) -> Shapeless:
    result = object.__new__(Shapeless)
    result.loose, result.differentiable = tensor, differentiable
    return result


def _checked(spec: TensorSpec, array: Array) -> list[Array]:
    if not spec.shape.is_compatible_with(array.shape):
        raise InvalidArgumentError(
            f"the shape was set to {shape_text(spec.shape)}, but is {shape_text(array.shape)}."
        )
    return [array]
