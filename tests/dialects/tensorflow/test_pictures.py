"""How the views draw a training step whose update is written by hand."""

import teachflow as flow
from teachflow.dialects import tensorflow as tf


def descend(w):
    with tf.GradientTape() as tape:
        loss = tf.square(w)
    gradient = tape.gradient(loss, w)
    w.assign_sub(0.1 * tf.sign(gradient))
    return tf.abs(gradient)  # only looked at, so it is no part of the update


def test_arithmetic_between_a_gradient_and_its_update_is_drawn_with_the_update():
    with flow.record() as recording:
        descend(tf.Variable(1.0))
    counts = "2 forward, 2 backward, 3 update"
    assert counts in repr(flow.show(recording))
    assert counts in repr(flow.show(tf.function(descend), tf.Variable(1.0)))


def test_an_assignment_that_needs_no_gradient_leaves_the_ops_before_it_forward():
    w = tf.Variable(1.0)
    with flow.record() as recording:
        w.assign(w * 2)
    assert "1 forward, 1 update" in repr(flow.show(recording))
