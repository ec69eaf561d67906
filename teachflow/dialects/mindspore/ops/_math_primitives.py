"""The primitives for arithmetic, comparisons, reductions and matrix products."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Function, as_type, promoted, unwrap
from teachflow.dialects.mindspore.common.dtype import int32
from teachflow.dialects.mindspore.ops import _maths as F
from teachflow.dialects.mindspore.ops import _reductions
from teachflow.dialects.mindspore.ops.primitive import Primitive, primitive


def _divide(x: Any, y: Any) -> Any:
    """Unlike `x / y`, it keeps integers whole."""
    return as_type(unwrap(F.div(x, y)), promoted(x, y)[0].dtype)


def _reducing(name: str, reduce: Function) -> Any:
    def call(x: Any, axis: Any = (), *, keep_dims: bool) -> Any:
        return reduce(x, axis, keep_dims)

    return primitive(name, call, keep_dims=False)


Add, AddN, Sub = primitive("Add", F.add), primitive("AddN", F.addn), primitive("Sub", F.sub)
Mul, Pow, Neg = primitive("Mul", F.mul), primitive("Pow", F.pow), primitive("Neg", F.neg)
Div, RealDiv = primitive("Div", _divide), primitive("RealDiv", _divide)
FloorDiv, FloorMod = primitive("FloorDiv", F.floor_div), primitive("FloorMod", F.remainder)
Maximum, Minimum = primitive("Maximum", F.maximum), primitive("Minimum", F.minimum)
Abs, Sign, Floor = primitive("Abs", F.abs), primitive("Sign", F.sign), primitive("Floor", F.floor)
Square, Sqrt = primitive("Square", F.square), primitive("Sqrt", F.sqrt)
Rsqrt, Reciprocal = primitive("Rsqrt", F.rsqrt), primitive("Reciprocal", F.reciprocal)
Exp, Log = primitive("Exp", F.exp), primitive("Log", F.log)
Sin, Cos = primitive("Sin", F.sin), primitive("Cos", F.cos)
Equal, NotEqual = primitive("Equal", F.equal), primitive("NotEqual", F.not_equal)
Less, LessEqual = primitive("Less", F.less), primitive("LessEqual", F.less_equal)
Greater, GreaterEqual = primitive("Greater", F.greater), primitive("GreaterEqual", F.greater_equal)
LogicalAnd, LogicalOr = primitive("LogicalAnd", F.logical_and), primitive("LogicalOr", F.logical_or)
LogicalNot = primitive("LogicalNot", F.logical_not)
ReduceSum = _reducing("ReduceSum", _reductions.reduce_sum)
ReduceMean = _reducing("ReduceMean", _reductions.mean)
ReduceMax = _reducing("ReduceMax", _reductions.amax)
ReduceMin = _reducing("ReduceMin", _reductions.amin)
TensorAdd = Add  # its name in MindSpore 1.0


class Argmax(Primitive):
    axis: int = -1
    output_type: Any = int32

    def __call__(self, input_x: Any) -> Any:
        return _reductions.argmax(input_x, self.axis).astype(self.output_type)


class Argmin(Argmax):
    def __call__(self, input_x: Any) -> Any:
        return _reductions.argmin(input_x, self.axis).astype(self.output_type)


class ArgMaxWithValue(Primitive):
    axis: int = 0
    keep_dims: bool = False

    def __call__(self, input_x: Any) -> Any:
        values, positions = _reductions.max(input_x, self.axis, self.keep_dims)
        return positions, values


class BatchMatMul(Primitive):
    """The matrix product over the last two axes."""

    transpose_a: bool = False
    transpose_b: bool = False

    def __call__(self, a: Any, b: Any) -> Any:
        x, y = promoted(a, b)
        x = ops.matrix_transpose(x) if self.transpose_a else x
        return x @ (ops.matrix_transpose(y) if self.transpose_b else y)


class MatMul(Primitive):
    """The product of two matrices."""

    transpose_a: bool = False
    transpose_b: bool = False

    def __call__(self, a: Any, b: Any) -> Any:
        if (unwrap(a).ndim, unwrap(b).ndim) != (2, 2):
            raise ShapeError(
                f"MatMul needs two matrices, but the shapes are {a.shape} and {b.shape}.",
                "ops.matmul takes vectors and batches too.",
            )
        return BatchMatMul(self.transpose_a, self.transpose_b)(a, b)


__all__ = [
    "Abs", "Add", "AddN", "ArgMaxWithValue", "Argmax", "Argmin", "BatchMatMul", "Cos", "Div",
    "Equal", "Exp", "Floor", "FloorDiv", "FloorMod", "Greater", "GreaterEqual", "Less", "LessEqual",
    "Log", "LogicalAnd", "LogicalNot", "LogicalOr", "MatMul", "Maximum", "Minimum", "Mul", "Neg",
    "NotEqual", "Pow", "RealDiv", "Reciprocal", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum",
    "Rsqrt", "Sign", "Sin", "Sqrt", "Square", "Sub", "TensorAdd",
]  # fmt: skip
publish(globals())
