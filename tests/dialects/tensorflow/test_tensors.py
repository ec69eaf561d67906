"""Where a value is written out, it is what TensorFlow 2.22 gave."""

import copy
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.core.place import using
from teachflow.dialects import tensorflow as tf

X = np.arange(24, dtype="float32").reshape(2, 3, 4) / 7
I = np.int32([[3, 1], [0, 2]])  # noqa: E741


def rows(x):
    return tf.shape(x)[0]


# Each is run eagerly, and traced with its first size unknown.
EXPRESSIONS = {
    "reshape": (lambda x: tf.reshape(x, [rows(x), -1]), X.reshape(2, -1)),
    "zeros": (lambda x: tf.zeros([rows(x), 2]) + tf.ones_like(x)[:, 0, :2], np.ones((2, 2))),
    "eye": (lambda x: tf.eye(rows(x), 3), np.eye(2, 3)),
    "range": (lambda x: tf.range(1, tf.size(x), 10), [1, 11, 21]),
    "broadcast": (lambda x: tf.broadcast_to(x[0, 0], [rows(x), 4]), [X[0, 0]] * 2),
    "index": (lambda x: x[rows(x) - 1, : rows(x), ::-1], X[1, :2, ::-1]),
    "slice": (lambda x: tf.slice(x, [1, 1, 0], [rows(x) - 1, -1, 2]), X[1:, 1:, :2]),
    "mask": (lambda x: x[x > 2], X[X > 2]),
    "mask along": (lambda x: tf.boolean_mask(x, [True, False, True], 1), X[:, ::2]),
    "gather": (lambda x: tf.gather(x, I, axis=2), X[:, :, I]),
    "gather in step": (
        lambda x: tf.gather(x, I, axis=2, batch_dims=1),
        np.take_along_axis(X, I[:, None], 2),
    ),
    "tile": (lambda x: tf.tile(x, [2, rows(x), 1]), np.tile(X, [2, 2, 1])),
    "repeat": (lambda x: tf.repeat(x, [0, 3], 0), X.repeat([0, 3], 0)),
    "roll": (lambda x: tf.roll(x, [1, -1], [0, 2]), np.roll(X, [1, -1], [0, 2])),
    "pad": (
        lambda x: tf.pad(x, [[1, 0], [0, rows(x)], [0, 0]]),
        np.pad(X, [[1, 0], [0, 2], [0, 0]]),
    ),
    "mirror": (lambda x: tf.pad(x, [[1, 1]] * 3, "REFLECT"), np.pad(X, 1, "reflect")),
    "split": (lambda x: tf.split(x, [1, -1])[1], X[1:]),
    "meshgrid": (
        lambda x: tf.meshgrid(x[:, 0, 0], x[0, 0])[0],
        np.meshgrid(X[:, 0, 0], X[0, 0])[0],
    ),
    "scatter": (lambda x: tf.scatter_nd([[0], [0]], [1, 2], [rows(x)]), [3, 0]),
    "update": (lambda x: tf.tensor_scatter_nd_update(x[:, 0, 0], [[1]], [9]), [0, 9]),
    "unique": (lambda x: tf.unique(tf.cast(x[:, 1, 3], tf.int32) * 0 + 5).idx, [0, 0]),
    "sort": (lambda x: tf.sort(x, 0, "DESCENDING"), X[::-1]),
    "cumsum": (lambda x: tf.cumsum(x, 0, exclusive=True, reverse=True), [X[1], X[0] * 0]),
    "diagonal": (lambda x: tf.einsum("...ii->...i", x[..., :3]), X.diagonal(0, 1, 2)),
    "tensordot": (lambda x: tf.tensordot(x, x, [0, 0]), np.tensordot(X, X, [0, 0])),
    "norm": (lambda x: tf.norm(x, 1, [1, 2]), np.linalg.norm(X, 1, (1, 2))),
    "clip": (lambda x: tf.clip_by_norm(x, 2), 2 * X / np.linalg.norm(X)),
    "clip all": (lambda x: tf.clip_by_global_norm([x, None], 2)[0][0], 2 * X / np.linalg.norm(X)),
}
each_expression = pytest.mark.parametrize(
    ("function", "expected"), EXPRESSIONS.values(), ids=EXPRESSIONS
)


@each_expression
def test_eager_values(function, expected, place):
    with using(place):
        assert_allclose(function(tf.constant(X)).numpy(), expected, rtol=1e-5)


@each_expression
def test_traced_values_and_shapes_with_an_unknown_batch_size(function, expected):
    def checked(x):
        result = function(x)
        assert result.shape.is_compatible_with(np.shape(expected))
        return result

    traced = tf.function(checked, input_signature=[tf.TensorSpec([None, 3, 4])])
    assert_allclose(traced(X).numpy(), expected, rtol=1e-5)


def test_a_trace_knows_the_sizes_that_follow_from_known_ones():
    @tf.function(input_signature=[tf.TensorSpec([None, 3, 4])])
    def flatten(x):
        sizes = tf.shape(x)
        flat = tf.reshape(x, [sizes[0], sizes[1] * sizes[2]])
        assert flat.shape == [None, 12]
        return tf.reduce_sum(flat, tf.rank(flat) - 1)

    assert flatten(X).shape == [2]


def test_strings_are_indexed_joined_compared_and_read():
    words = tf.strings.split("3,,猫,3", ",")
    assert words.numpy().tolist() == [b"3", b"", "猫".encode(), b"3"]
    assert (words[0] + "!").numpy() == b"3!"
    assert (words == "3").numpy().tolist() == [True, False, False, True]
    assert tf.unique(words).idx.numpy().tolist() == [0, 1, 2, 0]
    read = tf.function(lambda line: tf.strings.to_number(tf.strings.split(line)[1:], tf.int32))
    assert read(tf.constant("a 1  2")).numpy().tolist() == [1, 2]


def test_print_writes_as_tensorflow_does_on_every_call(capsys):
    show = tf.function(lambda x: tf.print("x:", x / 3, [x > 1, "s"], output_stream=sys.stdout))
    show(tf.range(8.0))
    show(tf.zeros(8))
    tf.print(tf.constant("alone"))
    out, err = capsys.readouterr()
    assert out.splitlines() == [
        "x: [0 0.333333343 0.666666687 ... 1.66666663 2 2.33333325] [[0 0 1 ... 1 1 1], 's']",
        "x: [0 0 0 ... 0 0 0] [[0 0 0 ... 0 0 0], 's']",
    ]
    assert err == "alone\n"


def test_exp_has_tensorflows_last_digit():
    assert str(tf.exp([2.0]).numpy()) == "[7.389056]"


def test_a_module_lists_its_own_variables_by_name_and_then_its_submodules():
    inner, outer = tf.Module(), tf.Module()
    inner.w, inner.back = tf.Variable(1.0, name="inner"), outer
    outer.a, outer.z = [inner], tf.Variable(2.0, name="z")
    outer.m = {"steps": tf.Variable(0, trainable=False, name="steps"), "again": outer.z}
    assert [v.name for v in outer.variables] == ["z:0", "steps:0", "inner:0"]
    assert [v.name for v in outer.trainable_variables] == ["z:0", "inner:0"]
    assert outer.submodules == (inner,)


def test_copies_are_independent():
    v = tf.Variable([1.0, 2.0])
    twin = copy.deepcopy(v)
    v[1:].assign(5.0)
    assert (v.numpy().tolist(), twin.numpy().tolist()) == ([1, 5], [1, 2])
    assert_array_equal(pickle.loads(pickle.dumps(tf.constant(I))), I)


INVALID = tf.errors.InvalidArgumentError
MISTAKES = {
    "tf.cast": (INVALID, lambda: tf.ones(2) * tf.range(2)),
    "do not fill": (INVALID, lambda: tf.reshape(X, [5, 5])),
    "no 5 equal parts": (INVALID, lambda: tf.split(X, 5)),
    "differ in length": (ValueError, lambda: tf.constant([[1], [2, 3]])),
    "divided by zero": (INVALID, lambda: tf.constant(I) // 0),
    "Cannot convert 1.5": (INVALID, lambda: tf.range(2) + 1.5),
    "Cannot convert 2.5": (TypeError, lambda: 2.5 + tf.range(2)),
    "NumPy makes float64": (INVALID, lambda: tf.ones(2) * tf.constant(np.ones(2))),
    "tf.concat([a, b]": (ValueError, lambda: tf.concat(tf.ones(2), tf.ones(2))),
    "tf.stack([a, b]": (ValueError, lambda: tf.stack(tf.ones(2), tf.ones(2))),
    "[2] and [3] differ": (INVALID, lambda: tf.stack([tf.ones(2), tf.ones(3)])),
    "from 0 to 1": (INVALID, lambda: tf.gather(X, -1)),
    "no float32": (INVALID, lambda: tf.strings.to_number("x")),
    "ragged": (INVALID, lambda: tf.strings.split(["a b", "c"])),
    "keeps its shape": (ValueError, lambda: tf.Variable(X).assign(1.0)),
    "assign_add": (RuntimeError, lambda: tf.Variable(1.0).__iadd__(1)),
    "tf.transpose": (AttributeError, lambda: tf.constant(X).T),
    "unexpected keyword": (TypeError, lambda: tf.reduce_sum(X, dim=0)),
    "exists in the real framework": (AttributeError, lambda: tf.linalg.svd),
    "Did you mean 'reduce_mean'": (AttributeError, lambda: tf.reduce_meen),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_raises_tensorflows_class_at_the_students_line(words):
    kind, mistake = MISTAKES[words]
    with pytest.raises(kind) as caught:
        mistake()
    assert words in f"{caught.value.problem} {caught.value.fix}"  # the quoted line has them too
    assert isinstance(caught.value, flow.TeachflowError)
    assert caught.value.source == (__file__, mistake.__code__.co_firstlineno)
    assert len(str(caught.value).splitlines()) <= 8


def test_every_spelling_is_the_same_function():
    assert tf.tanh is tf.math.tanh is tf.nn.tanh
    assert tf.matmul is tf.linalg.matmul
    assert tf.cast is tf.dtypes.cast


def test_an_absent_gpu_falls_back_with_a_warning():
    with pytest.warns(UserWarning, match="no GPU 99"), tf.device("/GPU:99"):
        assert tf.ones(1).device.endswith("CPU:0")


def test_show_draws_tensors_and_variables():
    for thing in (tf.constant([[1.5, 2.5]]), tf.Variable([1.5]), tf.constant(["1.5", "<b>"])):
        page = flow.show(thing).drawing.page()
        assert "1.5" in page
        assert "<b>'" not in page
