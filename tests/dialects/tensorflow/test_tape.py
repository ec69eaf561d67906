import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.core.errors import add_notes
from teachflow.core.tensor import Tensor
from teachflow.dialects import tensorflow as tf
from teachflow.training import backward_plans


def slope(function, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x)


def line_fit():
    x, w = tf.constant([[1.0], [2.0]]), tf.Variable([[0.0]], name="w")

    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.matmul(x, w) - 2 * x))
        w.assign_sub(0.1 * tape.gradient(loss, w))
        return loss

    return step


def test_each_value_that_a_variable_had_counts_but_nothing_flows_through_assign():
    def gradient():
        w.assign(2.0)
        with tf.GradientTape() as tape:
            before = w * w
            w.assign(before - 1)
            total = before + w * w
        return tape.gradient(total, w)

    w = tf.Variable(0.0)
    assert gradient().numpy() == tf.function(gradient)().numpy() == 10


def test_watching_starts_at_watch_and_pauses_in_stop_recording():
    x = tf.constant(3.0)
    with tf.GradientTape() as tape:
        early = x * x
        tape.watch(x)
        with tape.stop_recording():
            hidden = x * x
        y = early + hidden + x
    assert tape.gradient(y, x).numpy() == 1


def test_a_table_that_is_only_gathered_from_gets_slices():
    table = tf.Variable(tf.ones([3, 2]))
    for _ in range(3):
        slices = slope(lambda t: 2 * tf.gather(t, [1, 1]), table)
        assert slices.indices.numpy().tolist() == [1, 1]
        assert slices.values.numpy().tolist() == [[2, 2], [2, 2]]
        assert tf.convert_to_tensor(slices).numpy().tolist() == [[0, 0], [4, 4], [0, 0]]
    assert isinstance(slope(lambda t: tf.gather(t, [1]) * t, table), tf.Tensor)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (tf.reduce_prod, [-12, 0, 0, 0]),
        (tf.nn.relu6, [0, 1, 0, 0]),
        (tf.sign, [0, 0, 0, 0]),
        (lambda x: tf.norm(x * 0), [0, 0, 0, 0]),
        (tf.nn.elu, [1, 1, np.exp(-1), 1]),
    ],
)
def test_gradients_at_corners(function, expected):
    assert_allclose(slope(function, tf.constant([0.0, 2, -1, 6])), expected, rtol=1e-6)


def test_a_repeated_tape_is_planned_and_gives_the_gradients_of_the_walk():
    backward_plans._seen.clear()
    functions = [
        lambda x: x**2,
        lambda x: x**3,
        lambda x: x[1:] * x[:-1],
        lambda x: x[:-1] * x[:-1],
    ]
    functions += [lambda x, axis=axis: tf.nn.softmax(x, axis) * x for axis in (0, 1)]
    for seed, size in enumerate([2, 2, 2, 3, 3]):
        x = tf.constant(np.random.default_rng(seed).normal(size=(size, 2)))
        for function in functions:
            with flow.record():  # which makes it walk
                expected = slope(function, x)
            assert_array_equal(slope(function, x), expected)
    assert sum(plan is not None for plan in backward_plans._seen.values()) == 2 * len(functions)


def test_an_event_is_one_operator_as_the_student_wrote_it():
    step = line_fit()
    with flow.record() as recording:
        tf.math.reduce_std(tf.range(4) / 2)
        step()
    assert [(event.op, event.phase) for event in recording.events if event.phase != "backward"] == [
        *[(op, "forward") for op in ("range", "divide", "reduce_std", "matmul", "multiply")],
        *[(op, "forward") for op in ("subtract", "square", "reduce_mean", "multiply")],
        ("assign_sub", "update"),
    ]
    assert "matmul_grad" in [event.op for event in recording.events]
    assert {event.filename for event in recording.events} == {__file__}


@pytest.mark.parametrize("compiled", [lambda step: step, tf.function], ids=["eager", "traced"])
def test_live_gains_one_loss_a_step(compiled):
    step = compiled(line_fit())
    with flow.live() as run:
        losses = [float(step()) for _ in range(4)]
    assert run.losses == losses
    assert losses[-1] < losses[0] / 10


def test_memory_stays_flat_even_if_the_losses_are_summed():
    def tensors():
        gc.collect()
        return sum(type(thing) is Tensor for thing in gc.get_objects())

    step, total, counts = line_fit(), 0, []
    for _ in range(2):
        for _ in range(50):
            total = total + step()
        counts.append(tensors())
    assert counts[1] <= counts[0]


def test_a_students_op_works_eagerly_traced_and_on_a_tape():
    cube = flow.define_op("cube", lambda x: x**3, gradient=lambda g, out, x: g * 3 * x**2)
    x = tf.Variable([2.0])
    assert str(cube(x)) == "tf.Tensor([8.], shape=(1,), dtype=float32)"
    assert slope(cube, x).numpy() == slope(tf.function(lambda x: cube(x)), x).numpy() == 12


NO_GRADIENT = {
    "through NumPy": lambda w: tf.constant(np.square((w * 2).numpy())),
    "not used inside": lambda w: tf.constant(2.0),
    "goes through cast": lambda w: tf.cast(tf.cast(w, tf.int32), tf.float32),
    "goes through round": tf.round,
    "goes through stop_gradient": tf.stop_gradient,
}


@pytest.mark.parametrize("reason", NO_GRADIENT)
def test_a_gradient_of_none_says_why_when_it_is_used(reason):
    weight = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        loss = NO_GRADIENT[reason](weight)
    gradient = tape.gradient(loss, weight)
    assert gradient is None
    uses = [
        weight.assign_sub,
        lambda g: weight - g,
        lambda g: tf.optimizers.SGD().apply([g], [weight]),
    ]
    for use in uses:
        with pytest.raises(ValueError, match=f"gradient of weight is None: .*{reason}"):
            use(gradient)
    with pytest.raises(TypeError) as raised:
        0.1 * gradient
    add_notes(raised.value)
    assert reason in raised.value.__notes__[0]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (lambda: tf.constant(1.0), "it is a tensor"),
        (lambda: tf.Variable(1), "it is int32"),
        (lambda: tf.Variable(1.0, trainable=False), "did not watch"),
    ],
)
def test_a_source_that_no_tape_follows_is_named(source, reason):
    x = source()
    with tf.GradientTape() as tape:
        y = x * x
    with pytest.raises(ValueError, match=f"gradient of x is None: .*{reason}"):
        tf.square(tape.gradient(y, x))


def test_an_optimizer_warns_of_one_missing_gradient_and_takes_the_others():
    used, unused = tf.Variable(1.0), tf.Variable(1.0)
    with tf.GradientTape() as tape:
        loss = used**2
    gradients = tape.gradient(loss, [used, unused])
    with pytest.warns(UserWarning, match="gradient of unused is None: it was not used"):
        tf.optimizers.SGD(0.25).apply(gradients, [used, unused])
    assert [used.numpy(), unused.numpy()] == [0.5, 1.0]


def test_another_none_is_not_blamed_on_an_earlier_gradient():
    w = tf.Variable(1.0)
    assert slope(tf.round, w) is None and slope(tf.square, w) is not None
    add_notes(error := TypeError("'NoneType' object is not iterable"))
    assert not hasattr(error, "__notes__")
