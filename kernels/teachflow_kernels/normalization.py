"""Batch normalization, of each channel, and layer normalization, of each sample."""

import math

from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.precision import rounded, total, widened


def batch_statistics(
    x: Array, running_mean: Array, running_variance: Array, axis: int, training: bool
) -> tuple[Array, Array]:
    """The mean and variance to normalize by: this batch's in training, the running ones after."""
    if not training:
        return running_mean, running_variance
    mean = _channel_sums(x, axis) / _count(x, axis)
    centred = x - _per_channel(mean, x, axis)
    return mean, _channel_sums(centred * centred, axis) / _count(x, axis)


def running_statistics(
    running_mean: Array,
    running_variance: Array,
    mean: Array,
    variance: Array,
    momentum: Array,
    x: Array,
    axis: int,
    unbiased: bool,
    training: bool,
) -> tuple[Array, Array]:
    if not training:
        return running_mean, running_variance
    if unbiased:
        variance = variance * (_count(x, axis) / max(_count(x, axis) - 1, 1))
    return (
        momentum * running_mean + (1 - momentum) * mean,
        momentum * running_variance + (1 - momentum) * variance,
    )


def count_batch(count: Array, training: bool) -> Array:
    return count + 1 if training else count


def batch_norm(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    axis: int,
    epsilon: float,
    training: bool,  # matters only to the gradient
) -> Array:
    gain = scale / array_module(x).sqrt(variance + epsilon)
    out = x - _per_channel(mean, x, axis)
    out *= _per_channel(gain, x, axis)
    out += _per_channel(offset, x, axis)
    return out


def batch_norm_gradient(
    g: Array,
    x: Array,
    scale: Array,
    mean: Array,
    variance: Array,
    axis: int,
    epsilon: float,
    training: bool,
) -> tuple[Array, Array, Array]:
    """The gradients of x, the scale and the offset."""
    spread = array_module(x).sqrt(variance + epsilon)
    normal = (x - _per_channel(mean, x, axis)) / _per_channel(spread, x, axis)
    for_scale, for_offset = _channel_sums(g * normal, axis), _channel_sums(g, axis)
    if training:  # each element also moved its channel's mean and variance
        count = _count(x, axis)
        through_mean = _per_channel(for_offset / count, x, axis)
        through_variance = normal * _per_channel(for_scale / count, x, axis)
        g = g - through_mean - through_variance
    return g * _per_channel(scale / spread, x, axis), for_scale, for_offset


def standardize(x: Array, axis: int, epsilon: float) -> tuple[Array, Array]:
    """z, with mean 0 and variance 1 over the axes from `axis` on, and the gain that made it so."""
    z = x - _row_means(axis, x)
    gain = 1 / array_module(x).sqrt(_row_means(axis, z, z) + epsilon)
    z *= gain
    return z, gain


def standardize_gradient(g: Array, z: Array, gain: Array, axis: int) -> Array:
    """Each element also moved its row's mean and variance."""
    result = z * -_row_means(axis, g, z)
    result += g
    result -= _row_means(axis, g)
    result *= gain
    return result


def _row_means(axis: int, *factors: Array) -> Array:
    """The mean of their product. On short rows einsum is three times as fast as `sum`."""
    x = factors[0]
    kept, width = x.shape[:axis], math.prod(x.shape[axis:])
    rows = [widened(factor, width).reshape(*kept, width) for factor in factors]
    sums = array_module(x).einsum(",".join(["...i"] * len(rows)) + "->...", *rows)
    return rounded(sums / width, x).reshape(kept + (1,) * (x.ndim - axis))


def _count(x: Array, axis: int) -> int:
    return int(x.size // x.shape[axis])


def _channel_sums(x: Array, axis: int) -> Array:
    return total(x, tuple(other for other in range(x.ndim) if other != axis % x.ndim))


def _per_channel(values: Array, x: Array, axis: int) -> Array:
    """One value for each channel, shaped to broadcast against x."""
    return values.reshape(-1, *[1] * (x.ndim - 1 - axis % x.ndim))
