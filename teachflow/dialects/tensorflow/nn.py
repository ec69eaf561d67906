"""`tf.nn`: activations, losses, convolution and pooling."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import random
from teachflow.dialects.tensorflow._elementwise import sigmoid, softplus, tanh
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._pictures import avg_pool2d, conv2d, max_pool2d
from teachflow.dialects.tensorflow._reductions import reduce_mean, reduce_variance
from teachflow.dialects.tensorflow._sampled import nce_loss
from teachflow.dialects.tensorflow._seeds import seed_pair
from teachflow.dialects.tensorflow._selecting import gather, top_k
from teachflow.dialects.tensorflow._static import axes_of, axis_in, one_int, whole
from teachflow.dialects.tensorflow._tensor import (
    is_tensor,
    keeping_logits,
    operand,
    operation,
    unwrap,
    unwrap_alike,
)
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, norms
from teachflow.ops.classes import fix_for_labels
from teachflow.ops.composites import move_axis
from teachflow.ops.dynamic import sizes_of
from teachflow.ops.shapes import differ, fits


@operation
def relu(features: Any) -> Tensor:
    """max(x, 0)"""
    return ops.relu(unwrap(features))


@operation
def relu6(features: Any) -> Tensor:
    """min(max(x, 0), 6)"""
    return ops.clip(unwrap(features), 0, 6)


@operation
def leaky_relu(features: Any, alpha: float = 0.2) -> Tensor:
    """x if x > 0, else alpha · x"""
    x = unwrap(features)
    return ops.leaky_relu(x if x.dtype.kind == "f" else ops.cast(x, "float32"), float(alpha))


@operation
def elu(features: Any) -> Tensor:
    """x if x > 0, else exp(x) − 1"""
    return composites.elu(unwrap(features))


@operation
def gelu(features: Any, approximate: bool = False) -> Tensor:
    """x times the chance that a normal number is less than x."""
    x = unwrap(features)
    if x.dtype.kind != "f":
        raise UsageError(f"gelu needs floats, not {x.dtype}.", "Convert with tf.cast.")
    return composites.gelu(x, bool(approximate))


@keeping_logits
@operation
def softmax(logits: Any, axis: Any = None) -> Tensor:
    """exp(x) / sum(exp(x)) along `axis`, which is the last unless given."""
    return ops.softmax(unwrap(logits), -1 if axis is None else one_int(axis))


@operation
def log_softmax(logits: Any, axis: Any = None) -> Tensor:
    """log(softmax(x)), which stays exact where the probability would round to 0."""
    return ops.log_softmax(unwrap(logits), -1 if axis is None else one_int(axis))


@operation
def dropout(x: Any, rate: Any, noise_shape: Any = None, seed: int | None = None) -> Tensor:
    """Zero each element with probability `rate`, and divide the others by 1 − rate."""
    x = unwrap(x)
    if x.dtype.kind != "f" or not (is_tensor(rate) or 0 <= rate < 1):
        raise UsageError("dropout needs floats, and a rate from 0 up to, but not, 1.")
    sizes = [size if isinstance(size, int) else size.astype("int32") for size in sizes_of(x)]
    if noise_shape is not None:
        own = [None] * len(noise_shape) + sizes
        sizes = [m if n is None else n for m, n in zip(own[-len(noise_shape) :], noise_shape)]
    if not is_tensor(rate) and rate == 0:
        seed_pair(seed)  # the call still uses up its seed
        return ops.identity(x)
    chance = operand(rate, x.dtype)
    scaled = x / (1 - chance) if is_tensor(rate) else x * (1 / (1 - rate))
    return ops.where(unwrap(random.uniform(sizes, dtype=x.dtype, seed=seed)) >= chance, scaled, 0)


@operation
def bias_add(value: Any, bias: Any) -> Tensor:
    """Add a vector along the last axis."""
    x, b = unwrap_alike(value, bias)
    if b.ndim != 1 or not x.ndim or differ(x.shape[-1], b.shape[0]):
        raise invalid(f"A bias of shape {b.shape} does not fit the last axis of {x.shape}.")
    return x + b


@operation
def embedding_lookup(params: Any, ids: Any) -> Any:
    """The rows with these numbers."""
    return gather(params, ids)


@operation
def l2_normalize(x: Any, axis: Any = None, epsilon: float = 1e-12) -> Tensor:
    """Scaled to length 1 along the axis."""
    x = unwrap(x)
    return ops.divide(x, ops.sqrt(ops.maximum(ops.sum(x * x, axes_of(axis), True), epsilon)))


def moments(x: Any, axes: Any, shift: Any = None, keepdims: bool = False) -> tuple[Any, Any]:
    """The mean and the variance. TensorFlow does not use `shift` either."""
    return reduce_mean(x, axes, keepdims), reduce_variance(x, axes, keepdims)


@operation
def l2_loss(t: Any) -> Tensor:
    """sum(t²) / 2"""
    return norms.half_square_norm(unwrap(t))


@operation
def softmax_cross_entropy_with_logits(labels: Any, logits: Any, axis: Any = -1) -> Tensor:
    """The cross-entropy of softmax(logits), for labels that are rows of probabilities."""
    scores = unwrap(logits)
    targets, axis = unwrap(labels, scores.dtype), axis_in(axis, scores.ndim)
    if targets.dtype != scores.dtype:
        targets = ops.cast(targets, scores.dtype)
    if targets.ndim != scores.ndim:
        raise invalid(
            f"Labels of shape {targets.shape} are no rows for logits of shape {scores.shape}.",
            "For class numbers, use tf.nn.sparse_softmax_cross_entropy_with_logits.",
        )
    scores, targets = move_axis(scores, axis, -1), move_axis(targets, axis, -1)
    return ops.softmax_with_cross_entropy(scores, targets)[0]


@operation
def sparse_softmax_cross_entropy_with_logits(labels: Any, logits: Any) -> Tensor:
    """The cross-entropy of softmax(logits), for labels that are the numbers of classes."""
    scores, classes = unwrap(logits), unwrap(labels)
    soft = "Use tf.nn.softmax_cross_entropy_with_logits"
    fix = fix_for_labels(scores, classes, soft, "the mean squared error", "tf.cast")
    if not scores.ndim or not fits(classes, scores.shape[:-1]):
        raise UsageError(
            f"Logits of shape {scores.shape} need labels of shape {scores.shape[:-1]}, not "
            f"{classes.shape}.",
            fix or "Give one class number for each row, with no last axis of size 1.",
        )
    if classes.dtype.kind == "f":
        raise invalid(f"The labels must be whole numbers, not {classes.dtype}.", fix)
    return ops.softmax_with_cross_entropy(scores, whole(classes, "The labels"))[0]


@operation
def sigmoid_cross_entropy_with_logits(labels: Any = None, logits: Any = None) -> Tensor:
    """The cross-entropy of each element as a yes-or-no question."""
    scores, targets = unwrap_alike(logits, labels)
    if not fits(targets, scores.shape):
        raise UsageError(
            f"The logits have shape {scores.shape}, but the labels {targets.shape}.",
            "Give one label for each logit: reshape one of them.",
        )
    return ops.sigmoid_cross_entropy(scores, targets)


avg_pool, max_pool = avg_pool2d, max_pool2d

__all__ = [
    "avg_pool", "avg_pool2d", "bias_add", "conv2d", "dropout", "elu", "embedding_lookup", "gelu",
    "l2_loss", "l2_normalize", "leaky_relu", "log_softmax", "max_pool", "max_pool2d", "moments",
    "nce_loss", "relu", "relu6", "sigmoid", "sigmoid_cross_entropy_with_logits", "softmax",
    "softmax_cross_entropy_with_logits", "softplus", "sparse_softmax_cross_entropy_with_logits",
    "tanh", "top_k",
]  # fmt: skip
publish(globals())
