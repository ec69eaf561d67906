"""Python's operators on Variables. Each builds the operator that a layer would, named `tmp_0`."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any

from teachflow.core.errors import WrongTypeError
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid import _builder
from teachflow.dialects.paddle.fluid._dtypes import var_type
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators import tensors
from teachflow.dialects.surface import note_quirk


def _append(type: str, stem: str = "tmp", **arguments: Any) -> Variable:
    return _builder.append_operator(
        type,
        arguments,
        lambda slot, i, spec: _builder.temporary(stem, spec),
    )["Out"][0]


def cast(x: Variable, dtype: Any) -> Variable:
    return _append("cast", X=x, in_dtype=x.dtype, out_dtype=var_type(dtype))


def arithmetic(kind: str, left: Any, right: Any) -> Variable:
    """Most sums and products with a plain number are one `scale`."""
    reflected = isinstance(left, Real)
    x, number = (right, left) if reflected else (left, right)
    if isinstance(number, Real):
        n = float(number)
        forms = {"add": (1.0, n), "sub": (-1.0, n) if reflected else (1.0, -n), "mul": (n, 0.0)}
        if x._cell.dtype.kind == "f" and n and not reflected:
            forms["div"] = (1 / n, 0.0)
        if kind in forms:
            if x._cell.dtype.kind != "f" and not n.is_integer():
                raise WrongTypeError(
                    f"{x.name!r} holds integers, so it cannot be combined with {number}.",
                    "Cast it to float32 first.",
                )
            return _append("scale", X=x, scale=forms[kind][0], bias=forms[kind][1])
    return binary(f"elementwise_{kind}", left, right)


def binary(type: str, left: Any, right: Any) -> Variable:
    """The left operand decides the dtype."""
    if isinstance(left, Real):
        left = _constant(left, right)
    elif isinstance(right, Real):
        right = _constant(right, left)
    elif getattr(left, "_eager", False) or getattr(right, "_eager", False):
        left, right = (x if hasattr(x, "_cell") else _from_array(x) for x in (left, right))
    left, right = _builder.checked_variables(type, [left, right])
    if left.dtype != right.dtype:
        if left._cell.dtype.kind != "f" and right._cell.dtype.kind == "f":
            note_quirk(
                "Fluid casts the right operand to the left one's dtype: its fractions are lost."
            )
        right = cast(right, left.dtype)
    # A right operand with a batch axis lines up with the left one's first axis.
    return _append(type, X=left, Y=right, axis=0 if right.shape[0] == -1 else -1)


def equality(type: str, left: Variable, right: Any) -> Any:
    comparable = isinstance(right, Real) or hasattr(right, "_cell")
    return binary(type, left, right) if comparable else NotImplemented


def _from_array(array: Any) -> Variable:
    tensor = Tensor(array)
    return _builder.temporary("tmp", tensor.spec)._bind(tensor)


def _constant(number: Any, like: Variable) -> Variable:
    text = str(like._cell.dtype.type(number).item() + 0)
    return _append(
        "fill_constant", shape=[1], dtype=like.dtype, value=float(number), str_value=text
    )


def sliced(x: Variable, key: Any) -> Variable:
    if hasattr(key, "_cell") and tuple(key.shape) == (1,):
        row = _append("gather", X=x, Index=key)
        return sliced(row, 0)
    items = list(key) if isinstance(key, tuple) else [key]
    if any(item is ... for item in items):
        gap = next(i for i, item in enumerate(items) if item is ...)
        items[gap : gap + 1] = [slice(None)] * (len(x.shape) - len(items) + 1)
    attrs: dict[str, list[Any]] = {"axes": [], "starts": [], "ends": [], "strides": []}
    for axis, item in enumerate(items):
        for name, value in zip(attrs, (axis, *_bounds(item))):
            attrs[name].append(value)
    attrs["decrease_axis"] = [
        axis for axis, item in enumerate(items) if not isinstance(item, slice)
    ]
    attrs["infer_flags"] = [1] * len(items)
    if set(attrs["strides"]) == {1}:
        del attrs["strides"]
    type = "strided_slice" if "strides" in attrs else "slice"
    return _append(type, f"{x.name}_slice", Input=x, **attrs)


def _bounds(item: Any) -> tuple[Any, Any, Any]:
    if isinstance(item, slice):
        first, last = (0, tensors.FAR_END) if (item.step or 1) > 0 else (-1, -tensors.FAR_END)
        start, stop = item.start, item.stop
        return first if start is None else start, last if stop is None else stop, item.step or 1
    if not isinstance(item, Integral):
        raise WrongTypeError(
            f"A Variable is indexed by whole numbers and slices, not by a {type(item).__name__}.",
            "To pick rows by a tensor, use fluid.layers.gather.",
        )
    return int(item), int(item) + 1 or tensors.FAR_END, 1


def apply_core_op(op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> list[Variable]:
    layer = _builder.Builder(op.name)
    lod = next(x._lod for x in operands if hasattr(x, "_lod"))
    with _builder.one_operator(op.name):
        inputs = [x._read() if hasattr(x, "_read") else x for x in operands]
        results = op.apply(*inputs, **attrs)
        return [_builder.deliver(result, set(), lod, layer.temporary) for result in results]


_ARITHMETIC = {
    "add": "add", "subtract": "sub", "multiply": "mul", "divide": "div", "power": "pow",
    "remainder": "mod", "floor_divide": "floordiv",
}  # fmt: skip
_OPERATORS: dict[str, Any] = {
    **{name: partial(arithmetic, kind) for name, kind in _ARITHMETIC.items()},
    **{name: partial(binary, name) for name in ("less_equal", "greater_equal")},
    **{name: partial(binary, f"{name}_than") for name in ("less", "greater")},
    **{name: partial(equality, name) for name in ("equal", "not_equal")},
    "negative": lambda x: x * -1,
    "cast": cast,
    "slice": sliced,
    "apply": apply_core_op,
}
Variable._ops = _OPERATORS
