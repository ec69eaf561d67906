"""Which results hold sequences. The lengths are those that Paddle 1.8.5 gives."""

import numpy as np
import pytest

from teachflow.dialects.paddle import fluid

layers, CPU = fluid.layers, fluid.CPUPlace()
X, Z = [[2, 3]], [[4, 1]]


def number(n):
    return layers.fill_constant([1], "int64", n)


def fetched(build):
    x, z = (fluid.data(name, [None, 3], lod_level=1) for name in "xz")
    x.stop_gradient = False
    out, rows, executor = build(x, z), np.ones((5, 3), "float32"), fluid.Executor(CPU)
    executor.run(fluid.default_startup_program())
    feed = {name: fluid.create_lod_tensor(rows, lod, CPU) for name, lod in [("x", X), ("z", Z)]}
    return executor.run(feed=feed, fetch_list=[out], return_numpy=False)[0]


def looped(start, body, iterations=2):
    def step(i, value):
        return [i + 1, body(value)]

    return layers.while_loop(lambda i, value: i < iterations, step, [number(0), start])[1]


@pytest.mark.parametrize(
    ("build", "lengths"),
    [
        (lambda x, z: x[:, 1], X),
        (lambda x, z: x[:], X),
        (lambda x, z: x[:2], []),
        (lambda x, z: layers.slice(x, [1], [number(0)], [2]), X),
        (lambda x, z: layers.flatten(layers.stack([x, z], 1)), X),
        (lambda x, z: layers.flatten(x, 2), []),
        (lambda x, z: layers.reshape(x, [-1, 1]), []),
        (lambda x, z: layers.unsqueeze(x, 0), []),
        (lambda x, z: layers.split(x, [2, 3], 0)[0], []),
        (lambda x, z: layers.concat([x, z]), [[2, 3, 4, 1]]),
        (lambda x, z: layers.pool2d(layers.conv2d(layers.reshape(x, [-1, 1, 3, 1]), 1, 1), 1), X),
        (lambda x, z: layers.cond(number(0) < 1, lambda: x * 2, lambda: z * 2), X),
        (lambda x, z: layers.cond(number(0) > 1, lambda: x * 2, lambda: z * 2), Z),
        (lambda x, z: layers.cond(number(0) > 1, lambda: x * 2, lambda: x[:5]), []),
        (lambda x, z: looped(x * 1, lambda value: z + value), Z),
        (lambda x, z: looped(x * 1, lambda value: z + value, iterations=0), X),
        (lambda x, z: looped(layers.ones([5, 3], "float32"), lambda value: x * 2), X),
        (lambda x, z: layers.array_read(layers.array_write(x, number(0)), number(0)), X),
    ],
)
def test_lengths(build, lengths):
    assert fetched(build).recursive_sequence_lengths() == lengths


def test_a_gradient_passes_sequences_that_a_branch_and_a_loop_carry():
    def build(x, z):
        chosen = layers.cond(number(0) < 1, lambda: looped(x * 1, lambda v: v * 2), lambda: z * 2)
        return fluid.gradients(layers.sequence_last_step(chosen), x)[0]

    assert np.array(fetched(build))[:, 0].tolist() == [0, 4, 0, 0, 4]


def test_a_batch_of_sequences_counts_them_and_not_their_tokens():
    like = fetched(lambda x, z: layers.fill_constant_batch_size_like(x, [-1, 4], "float32", 1))
    assert np.array(like).shape == (2, 4)
