"""Layers through which values enter a Program: feeds, constants, parameters, random numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.conversions import refuse_copy
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.program import current_block
from teachflow.core.tensor import Spec, Tensor, to_array, to_shape
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import Builder, initialize, new_variable
from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype, var_type
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.initializer import (
    Constant,
    Initializer,
    Normal,
    NumpyArrayInitializer,
    Uniform,
)
from teachflow.dialects.paddle.fluid.operators.table import Lod
from teachflow.dialects.paddle.fluid.param_attr import to_param_attr
from teachflow_kernels.arrays import Offsets

__all__ = [
    "assign", "create_global_var", "create_parameter", "create_tensor", "data", "fill_constant",
    "fill_constant_batch_size_like", "gaussian_random", "ones", "ones_like", "range",
    "uniform_random", "zeros", "zeros_like",
]  # fmt: skip


def checked_data(
    name: str, shape: Sequence[int | None], dtype: Any = "float32", lod_level: int = 0
) -> Variable:
    """`fluid.data`: an input of exactly this shape and dtype. None is a size that may vary."""
    variable = data(name, shape, False, dtype, lod_level)
    variable._checks_feed = True
    return variable


def data(
    name: str,
    shape: Sequence[int | None],
    append_batch_size: bool = True,
    dtype: Any = "float32",
    lod_level: int = 0,
    stop_gradient: bool = True,
) -> Variable:
    """An input whose feed is not checked. A batch axis goes in front, unless a size is unknown."""
    if _program.in_dygraph_mode():
        raise UsageError("In dygraph mode nothing is fed.", "Use fluid.dygraph.to_variable(array).")
    sizes, program = to_shape(shape), _program.default_main_program()
    if append_batch_size and None not in sizes:
        sizes = (None, *sizes)
    if name in program._vars and not program._vars[name].is_data:
        raise UsageError(f"The name {name!r} is taken.", "Choose another for the input.")
    fed = program._core.declare(name, Spec(sizes, numpy_dtype(dtype)))
    with program._core:
        variable = (
            program._vars[name] if name in program._vars else Variable(name, fed.spec)._bind(fed)
        )
    variable.is_data = variable._shows_lod_level = True
    variable.stop_gradient = stop_gradient
    if lod_level:
        offsets = program._core.declare(f"{name}@LOD", Spec(Offsets.shape, Offsets.dtype))
        variable._lod = Lod(offsets, lod_level)
    return variable


def _made_by(
    initializer: Initializer, shape: Any, dtype: Any, out: Variable | None = None
) -> Variable:
    type, attrs = initializer._operator(Spec((), numpy_dtype(dtype)))
    attrs |= numbers_or_slots(shape, "shape", "ShapeTensor", "ShapeTensorList")
    return Builder(type).op(type, out, **attrs)


def numbers_or_slots(numbers: Any, attr: str, whole_slot: str, list_slot: str) -> dict[str, Any]:
    """Plain numbers are an attribute. If some are Variables, they go in one of two input slots."""
    if isinstance(numbers, Variable):
        return {attr: [], whole_slot: numbers}
    if not isinstance(numbers, list | tuple):
        raise WrongTypeError(f"The {attr} must be a list, but is {numbers!r:.40}.")
    plain = [-1 if isinstance(n, Variable) else n for n in numbers]
    if not any(isinstance(n, Variable) for n in numbers):
        return {attr: plain}
    items = [n if isinstance(n, Variable) else fill_constant([1], "int32", n) for n in numbers]
    return {attr: plain, list_slot: items}


def _constant(variable: Variable) -> Variable:
    variable.stop_gradient = True
    return variable


def fill_constant(
    shape: Sequence[int],
    dtype: Any,
    value: float,
    force_cpu: bool = False,
    out: Variable | None = None,
) -> Variable:
    """A tensor with `value` everywhere."""
    if isinstance(value, Variable):
        return assign(ones(shape, dtype) * value, out)
    return _constant(_made_by(Constant(value), shape, dtype, out))


def zeros(shape: Sequence[int], dtype: Any, force_cpu: bool = False) -> Variable:
    return fill_constant(shape, dtype, 0)


def ones(shape: Sequence[int], dtype: Any, force_cpu: bool = False) -> Variable:
    return fill_constant(shape, dtype, 1)


def zeros_like(x: Variable, out: Variable | None = None) -> Variable:
    return _constant(Builder("zeros_like").op("fill_zeros_like", out, X=x))


def ones_like(x: Variable, out: Variable | None = None) -> Variable:
    return Builder("ones_like").op("fill_any_like", out, X=x, value=1.0)


def fill_constant_batch_size_like(
    input: Variable,
    shape: Sequence[int],
    dtype: Any,
    value: float,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    force_cpu: bool = False,
) -> Variable:
    """A constant, one of whose sizes is copied from `input` on each run."""
    axes = {"input_dim_idx": input_dim_idx, "output_dim_idx": output_dim_idx}
    attrs: dict[str, Any] = {
        "shape": list(shape),
        "dtype": var_type(dtype),
        "value": float(value),
        "str_value": str(to_array(value, numpy_dtype(dtype)).item() + 0),  # a float may round it
        **axes,
    }
    return _constant(Builder("fill_constant_batch_size_like").op(Input=input, **attrs))


def range(start: Any, end: Any, step: Any, dtype: Any) -> Variable:
    """The numbers from `start` up to, but not including, `end`."""
    if any(isinstance(bound, Variable) for bound in (start, end, step)):
        first, last, stride = (fill_constant([1], dtype, bound) for bound in (start, end, step))
        return _constant(Builder("range").op(Start=first, End=last, Step=stride))
    return _constant(assign(to_array(np.arange(start, end, step), numpy_dtype(dtype))))


def uniform_random(
    shape: Sequence[int], dtype: Any = "float32", min: float = -1.0, max: float = 1.0, seed: int = 0
) -> Variable:
    return _made_by(Uniform(min, max, seed), shape, dtype)


def gaussian_random(
    shape: Sequence[int], mean: float = 0.0, std: float = 1.0, seed: int = 0, dtype: Any = "float32"
) -> Variable:
    return _made_by(Normal(mean, std, seed), shape, dtype)


def assign(input: Any, output: Variable | None = None) -> Variable:
    """A copy of a Variable or of an array, written into `output` if there is one."""
    if isinstance(input, Variable):
        copy = Builder("assign").op(out=output, X=input)
        copy._element = input._element
        return copy
    refuse_copy(input, "assign")
    array = np.atleast_1d(to_array(input))
    type, attrs = NumpyArrayInitializer(array)._operator(Spec(array.shape, array.dtype))
    return Builder("assign").op(type, output, **attrs)


class _Blank(Variable):
    """One that is read before anything writes to it is an input, whose feed may have any shape."""

    def _read(self) -> Tensor:
        core = self._home._core
        if current_block() is core and not core.knows(self._cell):
            self.is_data = True
            self._bind(core.declare(self.name, Spec((None,), self._cell.dtype)))
        return super()._read()


def create_tensor(dtype: Any, name: str | None = None, persistable: bool = False) -> Variable:
    """A variable with no value yet, for `assign` to write into or for a run to feed."""
    make = new_variable if _program.in_dygraph_mode() else _Blank
    name = name or unique_name.generate("create_tensor")
    return make(name, Spec((), numpy_dtype(dtype)), persistable)


def create_parameter(
    shape: Sequence[int],
    dtype: Any,
    name: str | None = None,
    attr: Any = None,
    is_bias: bool = False,
    default_initializer: Initializer | None = None,
) -> Variable:
    """A trainable parameter that belongs to no layer."""
    settings = to_param_attr(name if attr is None else attr)
    return Builder("create_parameter", name).parameter(
        settings, shape, dtype, default_initializer, is_bias
    )


def create_global_var(
    shape: Sequence[int],
    value: float,
    dtype: Any,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Variable:
    """A variable that starts at `value`. If persistable, it lasts from run to run."""
    spec = Spec(to_shape(shape), numpy_dtype(dtype))
    variable = new_variable(name or unique_name.generate("_generated_var"), spec, persistable)
    if persistable:
        initialize(variable, Constant(value))
        return _constant(variable)
    return fill_constant(shape, dtype, value, out=variable)
