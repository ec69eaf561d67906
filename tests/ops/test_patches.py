"""What the table of cases cannot show of patches: their memory, and loops that are replayed."""

import numpy as np
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.dialects import tensorflow as tf
from teachflow_kernels import patches
from tests.ops.cases.patches import in_loops


def test_overlapping_patches_never_hold_much_more_than_the_whole():
    like, joined = np.zeros(10, "float16"), patches.Patches()
    for _ in range(5000):
        joined = patches.join(joined, patches.patch(np.ones(9, "float16"), like, key=np.s_[1:]))
        assert sum(values.size for values, _ in joined.leaves()) <= 20
    assert patches.total(joined, like).tolist() == [0] + [5000] * 9


def test_a_saved_loop_gives_the_same_gradient(tmp_path):
    x = np.arange(9.0).reshape(3, 3)
    with flow.Program() as program:
        gradient = flow.grad(in_loops)(flow.input("x", [3, 3], "float64"))
    flow.save(program, tmp_path / "loops.flow")
    [got] = flow.Executor().run(flow.load(tmp_path / "loops.flow"), {"x": x}, [gradient.name])
    assert_allclose(got, flow.grad(in_loops)(x).numpy())


def test_a_tape_differentiates_the_gradient_of_a_traced_loop():
    @tf.function
    def slope(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            total = 0.0
            for t in tf.range(3):
                total += x[t] ** 3
        return tape.gradient(total, x)

    x = tf.constant([1.0, 2.0, 3.0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        first = slope(x)
    assert_allclose([first, tape.gradient(first, x)], [[3, 12, 27], [6, 12, 18]])
