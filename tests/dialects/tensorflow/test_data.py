"""tf.data beyond the conformance cases. The seeded orders are those of TensorFlow 2.22."""

import gzip

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused

Dataset = tf.data.Dataset
Invalid = tf.errors.InvalidArgumentError


def listed(dataset):
    return [np.asarray(element).tolist() for element in dataset.as_numpy_iterator()]


def test_a_flat_maps_function_is_traced_once_and_may_use_its_argument_anywhere():
    calls = []

    def multiples(n):
        calls.append(n)
        return Dataset.range(n).map(lambda x: x * n)

    assert listed(Dataset.range(4).flat_map(multiples)) == [0, 0, 2, 0, 3, 6]
    assert len(calls) == 1


@pytest.mark.parametrize(("seed", "alike"), [(1, True), (None, False)])
def test_random_numbers_in_a_map_start_again_only_if_seeded(seed, alike):
    tf.random.set_seed(seed)
    noise = Dataset.range(3).map(lambda _: tf.random.uniform([]))
    assert len(set(listed(noise))) == 3
    assert (listed(noise) == listed(noise)) is alike
    assert all(a == b for a, b in listed(Dataset.zip(noise, noise))) is alike


def test_a_traced_loop_starts_a_new_pass_on_each_call():
    @tf.function
    def digits(dataset):
        number = tf.constant(0, tf.int64)
        for place, digit in enumerate(dataset):
            if place == 4:
                break
            number = number * 10 + digit
        return number

    tf.random.set_seed(1)
    shuffled = Dataset.range(4).shuffle(4).repeat()
    assert int(digits(shuffled)) == 2103
    assert int(digits(shuffled)) != 2103
    assert digits.experimental_get_tracing_count() == 1


def test_the_state_of_reduce_may_grow():
    empty = tf.zeros([0], tf.int64)
    joined = Dataset.range(5).batch(2).reduce(empty, lambda a, b: tf.concat([a, b], 0))
    assert joined.numpy().tolist() == [0, 1, 2, 3, 4]


def test_a_generator_need_not_declare_its_shapes():
    squares = Dataset.from_generator(lambda: [np.ones((2, 2))], tf.float32).map(lambda x: x @ x)
    assert squares.element_spec == tf.TensorSpec(None, tf.float32)
    assert listed(squares) == [[[2, 2], [2, 2]]]


def test_python_runs_for_each_sample_through_numpy_function():
    def shaped(n):
        row = tf.numpy_function(lambda n: np.arange(n + 1), [n], tf.int64)
        with refused("set_shape"):
            row + 1
        row.set_shape([None])
        return row + 1

    assert listed(Dataset.range(2).map(shaped)) == [[1], [1, 2]]
    words = Dataset.from_tensor_slices(["a", "b"])
    loud = words.map(lambda x: tf.py_function(lambda x: x.numpy().upper(), [x], tf.string))
    assert listed(loud.batch(2)) == [[b"A", b"B"]]


def test_a_dataset_keeps_its_own_copy_and_hands_out_copies():
    rows = np.zeros((2, 2))
    dataset = Dataset.from_tensor_slices(rows)
    rows += 1
    next(dataset.as_numpy_iterator())[:] = 2
    assert listed(dataset) == [[0, 0], [0, 0]]


def test_a_recording_sees_the_ops_of_a_map():
    doubled = Dataset.range(2).map(lambda n: n * 2)
    with flow.record() as recording:
        listed(doubled)
    assert [event.op for event in recording.events] == ["multiply"] * 2


def test_text_lines(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"one\r\n\nlast"))
    assert listed(tf.data.TextLineDataset(tmp_path / "a.gz", "GZIP")) == [b"one", b"", b"last"]
    with refused("b.txt", kind=tf.errors.NotFoundError):
        listed(tf.data.TextLineDataset(tmp_path / "b.txt"))


steps = Dataset.range(1, 4).map(tf.range)


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda: Dataset.from_tensor_slices((np.ones((4, 3)), [1, 2, 3])), ValueError, "4 and 3"),
        (lambda: Dataset.from_tensor_slices((1, 2)), ValueError, "a list is one tensor"),
        (lambda: listed(steps.batch(3)), Invalid, "[1] and number 1 has [2]"),
        (lambda: listed(steps.padded_batch(3, [2])), tf.errors.DataLossError, "only pads"),
        (lambda: listed(steps.map(lambda x: tf.reshape(x, [1]))), Invalid, "map(λ), at sample 1"),
        (lambda: listed(Dataset.range(3).map(lambda n: tf.gather([7], n))), Invalid, "sample 1"),
        (lambda: steps.enumerate().map(lambda pair: pair), TypeError, "2 arguments"),
        (lambda: steps.map(lambda x, y: x), TypeError, "but it takes (x, y)."),
        (lambda: steps.filter(lambda x: x > 0), ValueError, "one bool"),
        (lambda: steps.batch(0), Invalid, "batch_size"),
        (lambda: steps.take(1.5), TypeError, "whole number"),
        (lambda: steps.window(2).batch(2), TypeError, "flat_map"),
        (lambda: steps.cache("file"), ValueError, "filename"),
        (lambda: steps.interleave, AttributeError, "teachflow does not have it"),
        (lambda: steps.reduce(0, lambda total, x: x), TypeError, "starts as [] int32"),
        (lambda: listed(Dataset.from_generator(lambda: [[1]], tf.int32, [2])), Invalid, "sample 0"),
    ],
)
def test_refusals(mistake, kind, words):
    with refused(words, kind=kind):
        mistake()


def test_a_map_that_divides_by_zero_names_the_sample():
    with refused("at sample 2", "divided by zero", kind=Invalid):
        listed(Dataset.range(-2, 2).map(lambda n: 6 // n))


def test_an_error_in_a_map_calls_a_string_a_string():
    with refused("at sample 1", "string[]", kind=Invalid):
        listed(Dataset.from_tensor_slices(["1", "x"]).map(tf.strings.to_number))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda ds: Dataset.from_tensor_slices([1, 2], [3, 4]),
        lambda ds: Dataset.from_tensors([1, 2], [3, 4]),
        lambda ds: ds.concatenate(ds, ds),
        lambda ds: ds.take(1, 3),
        lambda ds: ds.skip(1, 3),
        lambda ds: ds.repeat(1, 3),
        lambda ds: ds.unbatch(2),
    ],
)
def test_an_argument_too_many_is_not_taken_for_a_name(mistake):
    with refused("`name`"):
        mistake(Dataset.range(4).batch(2))
    assert listed(Dataset.range(4).take(1, "first")) == [0]


@pytest.mark.parametrize(
    ("shapes", "function"),
    [
        ([(2, 2)], lambda x: x[0, 0]),
        ([(2, 2, 3), ()], lambda x, y: tf.transpose(x, [2, 0, 1])[0, 0, 0] * y),
        ([(2,), (2, 2), (2, 2)], lambda x, y, z: x[0] * (y @ z)[0, 0] / 2),
    ],
)
def test_a_generator_without_shapes_is_started_once_for_each_pass(shapes, function):
    starts = []

    def samples():
        starts.append(1)
        yield tuple(np.ones(shape, "float32") for shape in shapes)

    mapped = Dataset.from_generator(samples, (tf.float32,) * len(shapes)).map(function)
    assert starts == []
    assert (listed(mapped), starts) == ([1], [1])
