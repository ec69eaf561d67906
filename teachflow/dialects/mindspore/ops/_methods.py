"""Hands Tensor its methods: `x + y`, `x[0]` and `x.sum()` are operators."""

import inspect
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.program import current_block
from teachflow.dialects.mindspore._tensor import Function, Tensor, as_type, operation, unwrap
from teachflow.dialects.mindspore.common import dtype as types
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.ops import (
    _arranging,
    _arrays,
    _indexing,
    _layers,
    _maths,
    _products,
    _reductions,
)
from teachflow.dialects.surface import strict


def _taking_lists(function: Function) -> Function:
    """Unlike the operator, `+` takes a list on either side, and an array on its left."""
    return lambda x, y: function(
        Tensor(x) if isinstance(x, list | tuple | np.ndarray) else x,
        Tensor(y) if isinstance(y, list | tuple) else y,
    )


def _in_place(function: Function) -> Function:
    """As in MindSpore, `p -= step` changes a Parameter in a graph, and elsewhere only the name."""

    def method(p: Parameter, y: Any) -> Any:
        result = function(p, y)
        if not current_block() or (result.shape, result.dtype) != (p.shape, p.dtype):
            return result
        p._assign(result._core)
        return p

    return method


def _of_booleans(title: str, op: Function) -> Function:
    """On integers, `&` would mean bits, which teachflow refuses."""
    return operation(lambda *inputs: op(*map(unwrap, inputs)), title)


def _cast_to(dtype: types.Type) -> Function:
    return lambda x: _arrays.cast(x, dtype)


def _along(function: Function, title: str = "") -> Function:
    """A method whose axis may be called `dim`, as in PyTorch, and its flag any of three names."""

    def method(x: Tensor, axis: Any = None, *args: Any, dim: Any = None, **kwargs: Any) -> Any:
        own = inspect.signature(function).parameters if kwargs else ()
        flag = next((name for name in _KEEP if name in own), "keepdims")
        names = {**dict.fromkeys(_KEEP, flag), "correction": "ddof"}
        settings = {names.get(name, name): value for name, value in kwargs.items()}
        return function(x, axis if dim is None else dim, *args, **settings)

    return operation(method, title or function.__name__)


def _sum(x: Tensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> Any:
    if isinstance(dtype, bool):  # x.sum(0, True), as PyTorch has it
        dtype, keepdims = None, dtype
    return _reductions.sum(x, axis, keepdims, dtype=dtype)


def _cumsum(x: Tensor, axis: int) -> Any:
    """Unlike the operator, the method adds booleans and small integers as int32."""
    is_small = unwrap(x).dtype.name in ("bool", "int8", "uint8", "int16")
    return _reductions.cumsum(as_type(unwrap(x), "int32") if is_small else x, axis)


def _extreme(values: Function, with_positions: Function) -> Function:
    """`x.max(axis=0)` gives the values. `x.max(0)` and `x.max(dim=0)` add their positions."""
    alone, paired = _along(values, with_positions.__name__), _along(with_positions)

    def method(x: Tensor, *args: Any, return_indices: bool = False, **kwargs: Any) -> Any:
        dim = args[0] if args else kwargs.get("dim")
        return (paired if return_indices or isinstance(dim, int) else alone)(x, *args, **kwargs)

    return method


def _transpose(x: Tensor, *axes: Any) -> Any:
    if len(axes) == 2:  # as PyTorch has it
        return _arrays.swapaxes(x, *axes)
    return _arrays.transpose(x, _arrays.sizes(axes))


def _of_a_matrix(x: Tensor) -> Any:
    if x.ndim > 2:
        raise UsageError(f"t() needs a matrix, not shape {x.shape}.", "Use swapaxes.")
    return _arrays.transpose(x)


def _gather(x: Tensor, *args: Any, **kwargs: Any) -> Any:
    """`x.gather(indices, axis)` picks rows, and `x.gather(dim, index)` elements, as in PyTorch."""
    by_element = "index" in kwargs or (args and isinstance(args[0], int))
    return (_arranging.gather_elements if by_element else _arrays.gather)(x, *args, **kwargs)


def _view(x: Tensor, *shape: Any) -> Any:
    if any(isinstance(size, types.Type) for size in shape):
        raise UsageError("teachflow's view takes only a shape.", "To convert, use astype(dtype).")
    return _arrays.reshape(x, shape)


def _flatten(x: Tensor, start_dim: Any = 0, end_dim: int = -1, *, order: str = "C") -> Any:
    if isinstance(start_dim, str):
        start_dim, order = 0, start_dim
    return _arrays.flatten(x, order, start_dim=start_dim, end_dim=end_dim)


_KEEP = ("keepdim", "keepdims", "keep_dims")
_COMPARABLE = (Tensor, int, float, np.generic, np.ndarray)
_ARITHMETIC = {
    "add": _maths.add, "subtract": _maths.sub, "multiply": _maths.mul, "divide": _maths.div,
    "floor_divide": _maths.floor_div, "remainder": _maths.remainder, "power": _maths.pow,
    "matmul": _maths.matmul, "logical_and": _of_booleans("logical_and", ops.logical_and),
    "logical_or": _of_booleans("logical_or", ops.logical_or),
}  # fmt: skip
_UNCHANGED = ["less", "less_equal", "greater", "greater_equal", "negative", "abs"]
Tensor._ops = {
    **{name: _taking_lists(function) for name, function in _ARITHMETIC.items()},
    **{name: getattr(_maths, name) for name in _UNCHANGED},
    "equal": lambda x, y: isinstance(y, _COMPARABLE) and _maths.equal(x, y),
    "not_equal": lambda x, y: not isinstance(y, _COMPARABLE) or _maths.not_equal(x, y),
    "logical_not": _of_booleans("logical_not", ops.logical_not),
}
_SAME_NAME = {
    _maths: """abs add bmm ceil clamp clip cos div eq equal erf exp floor ge greater greater_equal
        gt isfinite isnan le less less_equal log logical_and logical_not logical_or lt matmul
        maximum minimum mul ne neg not_equal pow reciprocal round rsqrt sigmoid sign sin sqrt square
        sub tanh""",
    _arrays: "broadcast_to expand_dims masked_fill split squeeze swapaxes tile topk unsqueeze",
    _arranging: """argsort chunk flip gather_elements index_select masked_select nonzero
        repeat_interleave sort tril triu""",
    _products: "dot inner mm norm outer",
    _layers: "log_softmax softmax",
}
_ALONG_AN_AXIS = "all amax amin any argmax argmin logsumexp mean prod std var"
_METHODS: dict[str, Any] = {
    **{name: getattr(owner, name) for owner, names in _SAME_NAME.items() for name in names.split()},
    **{name: _along(getattr(_reductions, name)) for name in _ALONG_AN_AXIS.split()},
    "__pos__": lambda x: x,
    "__round__": lambda x, digits=0: _maths.round(x, decimals=digits),
    "__getitem__": _indexing.getitem,
    "__setitem__": _indexing.setitem,
    "T": property(_indexing.viewing(_arrays.transpose)),
    "astype": operation(lambda x, dtype, copy=True: _arrays.cast(x, dtype), "astype"),
    "t": _indexing.viewing(operation(_of_a_matrix, "t")),
    "to": _arrays.cast,
    "type": _arrays.cast,
    "expand_as": lambda x, other: _arrays.broadcast_to(x, other.shape),
    "gather": _gather,
    "unbind": lambda x, dim=0: _arrays.unstack(x, dim),
    "float": _cast_to(types.float32),
    "half": _cast_to(types.float16),
    "int": _cast_to(types.int32),
    "long": _cast_to(types.int64),
    "bool": _cast_to(types.bool_),
    "copy": operation(lambda x: ops.copy(x._core), "copy"),
    "reshape": operation(lambda x, *shape: _arrays.reshape(x, shape), "reshape"),
    "view": operation(_view, "view"),
    "ravel": operation(lambda x: _arrays.reshape(x, -1), "ravel"),
    "flatten": operation(_flatten, "flatten"),
    "transpose": operation(_transpose, "transpose"),
    "permute": operation(lambda x, *axes: _arrays.transpose(x, _arrays.sizes(axes)), "permute"),
    "sum": _along(_sum, "sum"),
    "cumsum": _along(_cumsum, "cumsum"),
    "max": _extreme(_reductions.amax, _reductions.max),
    "min": _extreme(_reductions.amin, _reductions.min),
}
for name in ("expand_dims", "permute", "squeeze", "swapaxes", "transpose", "unsqueeze"):
    _METHODS[name] = _indexing.viewing(_METHODS[name])
for name in ("flatten", "ravel", "reshape", "view"):
    _METHODS[name] = _indexing.viewing(_METHODS[name], needs_contiguous=True)
for name, method in list(vars(Tensor).items()):  # its own, such as `item`
    if inspect.isfunction(method) and not name.startswith("_"):
        setattr(Tensor, name, strict(method, name))
for name, method in _METHODS.items():
    setattr(Tensor, name, method)
for name in ("add", "sub", "mul", "truediv", "floordiv"):
    setattr(Parameter, f"__i{name}__", _in_place(getattr(Tensor, f"__{name}__")))
