"""`DIALECT`, which tells the tracer about TensorFlow, and `cond` and `while_loop`, which use it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial, reduce
from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.program import current_block, outside_blocks
from teachflow.dialects.tensorflow import _creating, _shaping
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tensor import TensorLike, unwrap, unwrap_alike, wrap
from teachflow.dialects.tensorflow._tensor_array import TensorArray
from teachflow.graphs import statements
from teachflow.graphs.loops import as_loop_values
from teachflow.graphs.nests import leaves, map_structure, refill
from teachflow.graphs.recompiling import rewritten
from teachflow.graphs.slots import holder
from teachflow.graphs.trace import Dialect


def _length(x: Any) -> Any:
    return _shaping.shape(x)[0] if unwrap(x).shape[:1] == (None,) else len(x)


def _extreme(of_two: Callable[..., Any], *values: Any) -> Any:
    return wrap(reduce(of_two, unwrap_alike(*(values if values[1:] else values[0]))))


DIALECT = Dialect(
    wrap,
    unwrap,
    result=unwrap,
    builtins={
        range: lambda *bounds: _creating.range(*bounds),
        len: _length,
        enumerate: lambda dataset, start=0: dataset.enumerate(start),
        zip: lambda *datasets: datasets[0].zip(datasets),
        int: lambda x: wrap(ops.cast(unwrap(x), "int32")),
        float: lambda x: wrap(ops.cast(unwrap(x), "float32")),
        max: partial(_extreme, ops.maximum),
        min: partial(_extreme, ops.minimum),
    },
    collecting="Collect a loop's results in a tf.TensorArray.",
)


def init_scope() -> AbstractContextManager[None]:
    """What is inside is computed at once, even while a function is traced."""
    return outside_blocks()


def cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """What `true_fn()` returns if `pred` holds, or else what `false_fn()` does."""
    _require_functions("cond", true_fn=true_fn, false_fn=false_fn)
    if current_block():
        result = _as_tensors(
            statements.choose(_as_tensors(pred), *map(rewritten, (true_fn, false_fn)))
        )
    else:
        result = true_fn() if pred else false_fn()
    return result[0] if type(result) in (list, tuple) and len(result) == 1 else result


def while_loop(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
    name: str | None = None,
) -> Any:
    """Replace `loop_vars` by `body(*loop_vars)` for as long as `cond(*loop_vars)` holds."""
    _require_functions("while_loop", cond=cond, body=body)
    if not isinstance(loop_vars, list | tuple) or not loop_vars:
        raise UsageError("loop_vars is a list of one value or more.", "Write [i], for one.")
    tracing, returned = current_block() is not None, loop_vars
    start = _loosened(_as_tensors(loop_vars), shape_invariants) if tracing else loop_vars
    values = [holder(f"loop_vars[{i}]", value) for i, value in enumerate(start)]
    turns = holder("turns", wrap(unwrap(0, getattr(maximum_iterations, "dtype", None))))

    def test() -> Any:
        going = rewritten(cond)(*(value.get() for value in values))
        if maximum_iterations is not None:
            going = (turns.get() < maximum_iterations) & going
        return _as_tensors(going)

    def turn() -> None:
        nonlocal returned
        returned = rewritten(body)(*(value.get() for value in values))
        for value, new in zip(values, as_loop_values(returned, len(values))):
            value.set(new)
        if maximum_iterations is not None:
            turns.set(turns.get() + 1)

    statements.while_(test, turn, lambda: [*values, turns], lambda: False, ())
    final = leaves([value.get() for value in values])
    as_returned = not tracing and isinstance(returned, list | tuple)
    result = returned if as_returned else refill(loop_vars, final)
    if tracing and not back_prop:
        return map_structure(lambda x: wrap(ops.stop_gradient(unwrap(x))), result)
    return _as_tensors(result)


def map_fn(fn: Any, elems: Any, dtype: Any = None, fn_output_signature: Any = None) -> Any:
    """`fn` of each row, stacked. It takes and gives one tensor."""
    rows, wanted = wrap(unwrap(elems)), fn_output_signature or dtype
    results = TensorArray(getattr(wanted, "dtype", wanted) or rows.dtype, _length(rows))
    _, results = while_loop(
        lambda i, done: i < _length(rows),
        lambda i, done: (i + 1, done.write(i, fn(rows[i]))),
        (0, results),
    )
    return results.stack()


def _as_tensors(nest: Any) -> Any:
    return map_structure(lambda x: wrap(unwrap(x)), nest)


def _loosened(values: Any, shapes: Any) -> Any:
    """The same tensors, with only as much of their shapes known as holds on every turn."""

    def loosen(value: TensorLike, given: Any) -> Any:
        shape = given.shape if isinstance(given, TensorSpec) else TensorShape(given)
        value.shape.assert_is_compatible_with(shape)
        tensor = ops.identity(unwrap(value))
        tensor.shape = tuple(shape) if shape else (None,) * tensor.ndim
        return wrap(tensor)

    if shapes is None:
        return values
    if len(leaves(shapes)) != len(leaves(values)):
        raise UsageError("shape_invariants needs one TensorShape for each tensor in loop_vars.")
    return refill(values, map(loosen, leaves(values), leaves(shapes)))


def _require_functions(where: str, **given: Any) -> None:
    for name, function in given.items():
        if not callable(function):
            raise WrongTypeError(
                f"{where} needs a function as {name}, not a {type(function).__name__}.",
                "Put `lambda:` before the expression, so that it is not computed yet.",
            )
