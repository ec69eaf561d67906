"""Ops that act differently in training and in testing."""

from functools import partial

import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats, positive


def plain_batch_norm(x, scale, offset, old_mean, old_variance, training, axis, unbiased=False):
    x = np.moveaxis(x, axis, -1)
    rows = x.reshape(-1, x.shape[-1])
    mean, variance = (rows.mean(0), rows.var(0)) if training else (old_mean, old_variance)
    out = scale * (x - mean) / np.sqrt(variance + 0.01) + offset
    taken_in = rows.var(0, ddof=1) if unbiased else variance
    running = [0.8 * old_mean + 0.2 * mean, 0.8 * old_variance + 0.2 * taken_in]
    return [np.moveaxis(out, -1, axis), *running, mean, variance]


def batch_norm(shape, **settings):
    channels, name = shape[settings["axis"]], f"batch_norm-{shape}-{settings}"
    inputs = (
        floats(*shape),
        floats(channels),
        floats(channels),
        floats(channels),
        positive(channels),
    )
    mine = partial(ops.batch_norm, momentum=0.8, epsilon=0.01, **settings)
    plain = partial(plain_batch_norm, **settings)
    yield Case(f"{name}-statistics", mine, plain, *inputs, order=0)
    yield Case(
        name, lambda *x: mine(*x).out, lambda *x: plain(*x)[0], *inputs, order=1, fixed=[3, 4]
    )


def dropout(upscale, training, factor):
    def refilled(x):
        """What was dropped differs from run to run, so it is put back."""
        out = ops.dropout(x, 0.2, training, upscale)
        return ops.where(out == 0, x * factor, out) if training else out

    return Case(f"dropout-{upscale=}-{training=}", refilled, lambda x: x * factor, floats(4, 5))


CASES = [
    *batch_norm((3, 2, 2, 3), training=True, axis=1),
    *batch_norm((3, 2, 2, 3), training=False, axis=1),
    *batch_norm((2, 2, 2, 3), training=True, axis=-1, unbiased=True),
    *batch_norm((4, 3), training=True, axis=1),
    dropout(upscale=True, training=True, factor=1.25),
    dropout(upscale=True, training=False, factor=1),
    dropout(upscale=False, training=True, factor=1),
    dropout(upscale=False, training=False, factor=0.8),
]
