"""The pipeline view shows the next pass, and leaves it as it was."""

import itertools
import random
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import teachflow as flow
from teachflow.data import undo
from teachflow.dialects import paddle
from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused

Dataset = tf.data.Dataset
epochs = 0


def drawn(pipeline):
    """The samples that the view shows coming out."""
    out = re.search(r"Samples out: (.*?)\.", repr(flow.show(pipeline)))[1]
    return [int(number) for number in re.findall(r"\d+", out)]


def one_pass(pipeline):
    elements = pipeline() if callable(pipeline) else pipeline
    return [number for element in elements for number in np.ravel(element).tolist()]


def count(n):
    return lambda: iter(range(n))


@pytest.mark.parametrize(
    "build",
    [
        lambda: Dataset.range(7).shuffle(3).batch(2).repeat(2),
        lambda: Dataset.range(5).repeat(2).shuffle(4).filter(lambda n: n != 3).batch(3, True),
        lambda: Dataset.range(6).cache().shuffle(6).repeat(2).batch(4).unbatch().skip(1),
        lambda: Dataset.range(5).shuffle(5).window(2, 1).flat_map(lambda w: w.batch(2)),
        lambda: (lambda d: d.take(2).concatenate(d))(Dataset.range(4).shuffle(4)),
        lambda: paddle.batch(paddle.reader.shuffle(count(9), 4), 2),
    ],
)
@pytest.mark.parametrize("seed", [1, None])
def test_the_view_shows_the_very_next_pass(build, seed):
    tf.random.set_seed(seed)
    pipeline = build()
    for _ in range(3):
        assert drawn(pipeline) == drawn(pipeline) == one_pass(pipeline)


def test_showing_fills_no_cache_and_a_full_one_is_the_source():
    cached = paddle.reader.cache(paddle.reader.shuffle(count(9), 9))
    assert "cache is full" not in repr(flow.show(cached))
    assert drawn(cached) == one_pass(cached)
    assert "cache is full" in repr(flow.show(cached))


def shuffling_in_place(size=8):
    data, rows = list(range(8)), np.arange(size)

    def reader():
        random.shuffle(data)
        np.random.shuffle(rows)
        yield from (*data, *rows[:8])

    return reader


def counting_epochs():
    global epochs
    epochs, own = 0, 0

    def reader():
        global epochs
        nonlocal own
        epochs, own = epochs + 1, own + 1
        return [epochs, own]

    return reader


class WithItsOwnGenerator:
    def __init__(self):
        self.generator, self.passes = np.random.default_rng(0), 0

    def __call__(self):
        self.passes += 1
        return [self.passes, *self.generator.permutation(9)]


def drawing_tensors():
    def draws():
        yield tf.random.uniform([2], seed=4) + tf.random.uniform([2])

    turns = tf.Variable(0.0)
    noisy = Dataset.from_generator(draws, tf.float32, [2])
    return noisy.map(lambda x: x + tf.random.uniform([]) + turns.assign_add(1.0))


def around_a_dataset():
    inner = Dataset.range(9).shuffle(9)
    return lambda: inner.as_numpy_iterator()


def from_one_generator():
    samples = (n for n in range(5))
    return Dataset.from_generator(lambda: samples, tf.int32).batch(2)


def draining_an_iterator():
    samples = iter(range(5))

    def reader():
        yield from samples

    return reader


@pytest.mark.parametrize(
    "build",
    [
        shuffling_in_place,
        counting_epochs,
        WithItsOwnGenerator,
        lambda: paddle.batch(WithItsOwnGenerator().__call__, 2),
        drawing_tensors,
        around_a_dataset,
        from_one_generator,
        draining_an_iterator,
    ],
)
def test_showing_leaves_no_trace(build):
    def passes(showing):
        flow.seed(5)
        pipeline = build()
        return [(showing and flow.show(pipeline), one_pass(pipeline))[1] for _ in range(2)]

    assert passes(showing=True) == passes(showing=False)


def test_a_source_that_can_be_read_once_is_drawn_but_not_read():
    view = flow.show(from_one_generator())
    assert "from_generator(λ) → batch(2). No sample was read" in repr(view)
    assert "only once" in view.drawing.svg()


def test_an_array_too_large_to_copy_is_kept_from_change(monkeypatch):
    monkeypatch.setattr(undo, "MOST_BYTES", 100)
    reader = shuffling_in_place(size=1000)
    assert "read-only" in repr(flow.show(reader))
    assert len(list(reader())) == 16


@pytest.mark.parametrize(
    ("build", "note"),
    [
        (lambda: lambda: itertools.count(), "The pass goes on"),
        (lambda: Dataset.range(3).repeat().batch(64), "The pass goes on"),
        (lambda: Dataset.range(10**12).shuffle(10**9), "Stopped after reading"),
        (lambda: paddle.reader.cache(lambda: itertools.count()), "Stopped after reading"),
        (lambda: Dataset.range(5000).shuffle(5000).batch(100), "Only some samples"),
    ],
)
def test_huge_and_endless_sources_are_cut_and_say_so(build, note, monkeypatch):
    monkeypatch.setattr("teachflow.data.rehearsal.MOST_SAMPLES", 6000)
    view = flow.show(build())
    assert note in repr(view)
    assert len(view.drawing.page()) < 200_000


def test_shapes_stand_between_the_stages():
    pairs = Dataset.from_tensor_slices({"x": np.zeros((4, 3), "float32"), "y": list("abcd")})
    picture = flow.show(pairs.batch(3)).drawing.svg()
    assert all(line in picture for line in ["x: [3] float32", "x: [?, 3] float32", "y: [?] string"])
    picture = flow.show(paddle.batch(lambda: [(np.zeros(13), 1)] * 4, 2)).drawing.svg()
    assert all(line in picture for line in ["[13] float64", "list of 2, each:"])


def test_a_picture_is_drawn_before_and_after_a_map():
    picture = np.arange(8 * 8 * 3, dtype="uint8").reshape(8, 8, 3)
    flipped = paddle.reader.map_readers(lambda x: x[::-1], lambda: [picture])
    turned = paddle.reader.map_readers(lambda x: x.transpose(2, 0, 1), flipped)
    before, after, channels_first = re.findall(r'href="(.*?)"', flow.show(turned).drawing.svg())
    assert before != after == channels_first


def test_a_failing_pipeline_is_drawn_up_to_its_failure():
    failing = Dataset.range(4).map(lambda n: tf.gather([5, 6], n))
    assert drawn(failing) == [0, 1]
    assert "InvalidArgumentError: In map(λ), at sample 2" in repr(flow.show(failing))


def test_text_stays_text_in_every_form(tmp_path):
    view = flow.show(lambda: [{"<b>&": "</script><i>"}, {"<b>&": "\0"}])
    for form in ("html", "svg", "png"):
        view.save(tmp_path / f"view.{form}")
    ElementTree.parse(tmp_path / "view.svg")
    assert not re.search("<b>|<i>", (tmp_path / "view.html").read_text())


def test_what_is_no_reader_is_refused():
    with refused("returns a function", "show(λ())"):
        flow.show(lambda: count(3))
    with refused("cannot draw a function"):
        flow.show(count)


@pytest.mark.parametrize("words", [np.array(["my dear", "it is"]), np.array([b"my dear", b"it"])])
def test_text_is_called_a_string_whatever_its_length(words):
    assert "[2] string" in flow.show(lambda: iter([words])).drawing.svg()
