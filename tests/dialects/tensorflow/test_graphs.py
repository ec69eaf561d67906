"""tf.Graph with a Session, and what a tf.function leaves out."""

import pytest

import teachflow as flow
from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused

v1 = tf.compat.v1


def test_without_eager_execution_until_a_reset():
    v1.disable_eager_execution()
    try:
        total = tf.constant(2) + 3
        assert not tf.executing_eagerly()
        assert v1.Session().run(total) == 5
    finally:
        flow.reset()
    assert (tf.constant(2) + 3).numpy() == 5


def test_a_graph_refuses_to_assign():
    with tf.Graph().as_default(), refused("tf.function"):
        tf.Variable(1.0).assign_add(1.0)


def test_a_placeholder_without_a_shape_takes_an_array_only_for_arithmetic():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32)
        assert session.run(x * x + 1, {x: [1, 2]}).tolist() == [2, 5]
        with refused("needs a shape"):
            session.run(tf.reduce_mean(x), {x: [1, 2]})


def test_a_tensor_of_another_graph_is_refused():
    with tf.Graph().as_default():
        total = tf.constant(2) + 3
    with pytest.raises(flow.TeachflowError):
        v1.Session(graph=tf.Graph()).run(total)


def test_a_function_keeps_the_unused_ops_that_act(capsys):
    count, seen = tf.Variable(0), []

    @tf.function
    def act(x):
        tf.gather(x, 9)
        count.assign_add(x[0] * 2)
        tf.print(x + 1)
        tf.py_function(lambda y: seen.append(int(y)), [x[0] - 1], [])
        if x[0] > 0:
            tf.print("positive")

    act(tf.constant([4]))
    assert (count.numpy(), seen, capsys.readouterr().err) == (8, [3], "[5]\npositive\n")
