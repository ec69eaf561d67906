"""Random tensors, with TensorFlow's very numbers for each seed. `_seeds.py` picks the stream."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._seeds import set_seed, stream_for
from teachflow.dialects.tensorflow._static import sizes_in
from teachflow.dialects.tensorflow._tensor import operand, operation, unwrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, float32
from teachflow.ops import philox
from teachflow.ops.dynamic import blank, size_along


@operation
def uniform(
    shape: Any, minval: Any = 0, maxval: Any = None, dtype: Any = float32, seed: int | None = None
) -> Tensor:
    """Numbers spread evenly from `minval` up to, but never reaching, `maxval`."""
    like, dtype = blank(sizes_in(shape)), core_dtype(dtype)
    if dtype.kind != "f" and dtype.name not in ("int32", "int64"):
        raise UsageError(f"uniform cannot make {dtype}.", "Use a float dtype, int32 or int64.")
    if maxval is None and dtype.kind == "i":
        raise UsageError("Random integers need an upper limit.", "Give maxval.")
    low, high = operand(minval, dtype), operand(1 if maxval is None else maxval, dtype)
    stream = stream_for("uniform", dtype, seed)
    if dtype.kind == "i":
        return philox.integers(low, high, like, stream=stream)
    unit = philox.uniform(like, dtype=dtype, stream=stream)
    return unit if _is(low, 0) and _is(high, 1) else unit * (high - low) + low


@operation
def normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = float32, seed: int | None = None
) -> Tensor:
    """Numbers from a normal distribution."""
    return _bell(philox.normal, shape, mean, stddev, dtype, seed)


@operation
def truncated_normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = float32, seed: int | None = None
) -> Tensor:
    """Numbers from a normal distribution, none further than two `stddev` from the mean."""
    return _bell(philox.truncated_normal, shape, mean, stddev, dtype, seed)


@operation
def shuffle(value: Any, seed: int | None = None) -> Tensor:
    """The rows in a random order."""
    x = unwrap(value)
    stream = stream_for("shuffle", x.dtype, seed)
    return ops.take(x, philox.permutation(x, stream=stream)) if x.ndim else x


@operation
def categorical(
    logits: Any, num_samples: Any, dtype: Any = None, seed: int | None = None
) -> Tensor:
    """For each row, classes that are drawn with the chances softmax(logits)."""
    scores = unwrap(logits).astype("float64")
    if scores.ndim != 2:
        raise UsageError(f"categorical needs logits [batch, classes], not shape {scores.shape}.")
    totals = ops.cumsum(ops.exp(scores - ops.max(scores, 1, True)), 1)[:, None]
    like = blank([size_along(scores, 0), *sizes_in([num_samples])])
    draws = philox.uniform(like, dtype=scores.dtype, stream=stream_for("classes", like.dtype, seed))
    passed = totals <= draws[..., None] * totals[..., -1:]
    return ops.sum(passed.astype(core_dtype(dtype or "int64")), 2)


def _bell(op: Op, shape: Any, mean: Any, stddev: Any, dtype: Any, seed: int | None) -> Tensor:
    like, dtype = blank(sizes_in(shape)), core_dtype(dtype)
    if dtype.kind != "f":
        raise UsageError(
            f"A normal distribution gives floats, not {dtype}.", "Use tf.random.uniform."
        )
    centre, spread = operand(mean, dtype), operand(stddev, dtype)
    unit = op(like, dtype=dtype, stream=stream_for(op.name, dtype, seed))
    return unit if _is(centre, 0) and _is(spread, 1) else unit * spread + centre


def _is(tensor: Tensor, number: int) -> bool:
    return tensor.role == "literal" and tensor.item() == number


__all__ = ["categorical", "normal", "set_seed", "shuffle", "truncated_normal", "uniform"]
publish(globals())
