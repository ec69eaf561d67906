"""Lessons 37 to 39: wrong answers with their hints, and other right ones."""

import itertools

import pytest

from teachflow.dialects import tensorflow as tf
from teachflow.notebook.checks import pipelines, tapes_and_tracing, tensors_and_shapes

slices = tf.data.Dataset.from_tensor_slices


def mapped(function):
    return lambda pixels, labels: slices((pixels, labels)).map(function)


def floats(x):
    return tf.cast(x, tf.float32)


def taped(watch=True, inside=True, answer=lambda tape, y, x: tape.gradient(y, x)):
    def slope(f, x):
        with tf.GradientTape() as tape:
            if watch:
                tape.watch(x)
            y = f(x)
        return answer(tape, y if inside else f(x), x)

    return slope


def counting(start=0, by=1, convert=tf.function):
    def make_counter():
        count = tf.Variable(start)
        return convert(lambda: count.assign_add(by))

    return make_counter


def counting_in_python():
    numbers = itertools.count(1)
    return tf.function(lambda: next(numbers))


def sharing_a_count():
    count = tf.Variable(0)
    return lambda: tf.function(lambda: count.assign_add(1))


WRONG = {
    tensors_and_shapes.second_rows: [
        (([3, 4, 5], [1, 5, 9]), "each column into a row"),
        (([4, 5, 6, 7], [3, 4, 5]), "second row of `grid`"),
        (([0, 4, 8], [3, 4, 5]), "first row"),
        (([2, 6, 10], [3, 4, 5]), "starts at 0"),
        (([1, 5, 9], [1, 5, 9]), "in their order"),
        (([1, 5, 9], [4, 5, 6, 7]), "how long"),
        (([1, 5, 9], [4, 5, 6]), "0, 1 and 2"),
    ],
    tensors_and_shapes.shares: [
        (lambda t: t / tf.reduce_sum(t, axis=1), "keepdims=True"),
        (lambda t: t / tf.reduce_sum(t, axis=0, keepdims=True), "columns add up"),
        (lambda t: t / tf.reduce_sum(t), "whole table"),
        (lambda t: t / tf.reduce_mean(t, axis=1, keepdims=True), "not its mean"),
        (lambda t: tf.reduce_sum(t, axis=1), "Now divide"),
        (lambda t: t / tf.reshape(tf.reduce_sum(t, axis=1), (3, 1)), "reshape"),
    ],
    tensors_and_shapes.pictures: [
        (lambda s, n: tf.split(s, n, axis=1), "a list"),
        (lambda s, n: tf.concat(tf.split(s, n, axis=1), axis=0), "two axes"),
        (lambda s, n: tf.stack(tf.split(s, n, axis=1), axis=1), "yours gives (2, 3, 4)"),
        (lambda s, n: tf.reshape(s, (n, s.shape[0], -1)), "`reshape` alone"),
        (lambda s, n: tf.stack(tf.split(s, n, axis=1)[::-1]), "out of place"),
    ],
    pipelines.prepared: [
        (lambda pixels, labels: floats(pixels) / 255, "the dataset itself"),
        (lambda pixels, labels: slices(pixels, labels), "in one tuple"),
        (lambda pixels, labels: slices([pixels, labels]), "write a tuple"),
        (lambda pixels, labels: tf.data.Dataset.zip((pixels, labels)), "for tensors"),
        (mapped(lambda x, y: floats(x) / 255), "a pair"),
        (mapped(lambda x, y: (y, floats(x) / 255)), "then its label"),
        (mapped(lambda x, y: (x, y)), "uint8"),
        (mapped(lambda x, y: (floats(x), y)), "still go up to 255"),
        (mapped(lambda x, y: (floats(x) / 256, y)), "exactly 1"),
        (mapped(lambda x, y: (floats(x) / 255, y / 255)), "Leave the labels"),
        (lambda x, y: slices((floats(x) / tf.reduce_max(floats(x)), y)), "by 255"),
    ],
    pipelines.batches: [
        ((28, 25), "is dropped"),
        ((25, 24), "50 samples at a time"),
        ((6, 25), "one epoch"),
        ((24, 24), "where an epoch ends"),
        ((24, 200), "in all"),
    ],
    pipelines.for_training: [
        (lambda s, n: s.shuffle(n).repeat(3), "Call `batch`"),
        (lambda s, n: s.shuffle(n).repeat().batch(16), "does not stop"),
        (lambda s, n: s.shuffle(n).repeat(n).batch(16), "the number of epochs"),
        (lambda s, n: s.shuffle(n).repeat(3).batch(8), "16 samples"),
        (lambda s, n: s.shuffle(n).repeat(3).batch(16, drop_remainder=True), "remainder"),
        (lambda s, n: s.shuffle(n).batch(16), "three times"),
        (lambda s, n: s.repeat(3).batch(16), "old order"),
        (lambda s, n: s.shuffle(n).batch(16).repeat(3), "`repeat` before `batch`"),
        (lambda s, n: s.batch(16).shuffle(n).repeat(3), "`shuffle` before `batch`"),
        (lambda s, n: s.batch(16).repeat(3).shuffle(n), "`shuffle` before `batch`"),
        (lambda s, n: s.repeat(3).batch(16).shuffle(n), "`shuffle` before `batch`"),
        (lambda s, n: s.repeat(3).shuffle(n).batch(16), "`shuffle` before `repeat`"),
        (lambda s, n: s.shuffle(n).cache().repeat(3).batch(16), "same order"),
        (lambda s, n: s.shuffle(100).repeat(3).batch(16), "hold all `count`"),
        (lambda s, n: s.shuffle(200).repeat(3).batch(16), "250 samples and a buffer of 200"),
        (lambda s, n: s.shuffle(n - 1).repeat(3).batch(16), "a buffer of 249"),
        (lambda s, n: s.shuffle(10_000).repeat(3).batch(16), "a buffer of 10,000"),
    ],
    tapes_and_tracing.slope: [
        (taped(watch=False), "first `watch` x"),
        (taped(inside=False), "Inside the `with` block"),
        (taped(answer=lambda tape, y, x: tape.gradient(x, y)), "in that order"),
        (lambda f, x: f(x), "the value of `f`"),
        (lambda f, x: 3 * x * x, "the slope at 0.5 is -4"),
    ],
    tapes_and_tracing.traces: [
        (1, "one kind of arguments"),
        (2, "a Python number"),
        (3, "the last batch"),
        (4, "together"),
        (5, "together"),
        (21, "counts the calls"),
    ],
    tapes_and_tracing.counter: [
        (counting(convert=lambda function: function), "Return a `tf.function`"),
        (counting_in_python, "gives 1 every time"),
        (counting(start=-1), "counts from 0"),
        (counting(by=2), "[2, 4, 6]"),
        (sharing_a_count(), "share one count"),
        (lambda: tf.function(lambda: tf.Variable(0).assign_add(1)), "Create it outside"),
    ],
}


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (tensors_and_shapes.shares, lambda t: t / tf.expand_dims(tf.reduce_sum(t, 1), 1)),
        (
            tensors_and_shapes.pictures,
            lambda s, n: tf.transpose(tf.reshape(s, (s.shape[0], n, -1)), perm=(1, 0, 2)),
        ),
        (
            pipelines.prepared,
            lambda x, y: tf.data.Dataset.zip((slices(floats(x) / 255), slices(y))),
        ),
        (pipelines.for_training, lambda s, n: s.shuffle(10 * n).repeat(3).batch(16).prefetch(1)),
        (tapes_and_tracing.slope, tf.function(taped())),
        (tapes_and_tracing.counter, counting(start=0.0)),
    ],
)
def test_another_right_answer_passes(check, answer):
    assert check(answer).outcome == "Correct"
