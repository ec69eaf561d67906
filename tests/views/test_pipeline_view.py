"""The pipeline view shows the next pass, and leaves it as it was."""

import io
import itertools
import random
import re
from functools import partial
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import paddle
from teachflow.dialects import tensorflow as tf
from tests.support.refusals import refused

Dataset = tf.data.Dataset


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


def shuffling_with_the_global_generators():
    return lambda: [*random.sample(range(8), 8), *np.random.permutation(8)]


def seeding():
    def reader():
        drawn = flow.ops.uniform([2]).numpy()
        flow.seed(9)
        yield drawn

    return reader


def mindspore_transforms():
    pictures = np.arange(96, dtype="uint8").reshape(6, 4, 4)
    rows = ms.dataset.NumpySlicesDataset(pictures, ["image"]).shuffle(3)
    batches = rows.map(ms.dataset.vision.RandomCrop(2)).batch(lambda info: info.get_epoch_num() + 1)
    return lambda: (row[0] for row in batches.create_tuple_iterator(None, 1, True))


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
        shuffling_with_the_global_generators,
        seeding,
        mindspore_transforms,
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


class Holder:
    def __init__(self, rows):
        self.rows = rows

    def read(self):
        yield from self.rows

    def indirectly(self):
        return self.read()

    __call__ = __iter__ = read


def loader_of(reader):
    feed_list = [paddle.fluid.data("x", [None])]
    return paddle.fluid.io.DataLoader.from_generator(feed_list).set_batch_generator(reader)


class Forward:
    def __init__(self, rows):
        self.take = rows.__next__

    def __iter__(self):
        return self

    def __next__(self):
        return self.take()


@pytest.mark.parametrize(
    "build",
    [
        lambda rows: Holder(rows),
        lambda rows: Holder(rows).read,
        lambda rows: Holder(rows).indirectly,
        lambda rows: (lambda parts: lambda: itertools.chain(*parts))([rows]),
        lambda rows: loader_of(lambda: rows),
        lambda rows: lambda rows=rows: rows,
        lambda rows: partial(Holder.read, Holder(rows)),
        lambda rows: (lambda module: lambda: module.rows)(SimpleNamespace(rows=rows)),
        lambda rows: (lambda splits: lambda: splits["train"])({"train": rows}),
        lambda rows: (lambda inner: lambda: inner())(lambda: rows),
        lambda rows: (lambda inner: lambda: inner())(paddle.batch(lambda: rows, 2)),
        lambda rows: paddle.reader.map_readers(lambda n: next(rows), count(3)),
        lambda rows: ms.dataset.GeneratorDataset(rows, ["n"]),
        lambda rows: ms.dataset.GeneratorDataset(Holder(rows), ["n"]).batch(2),
        lambda rows: ms.dataset.GeneratorDataset(Forward(rows), ["n"]),
    ],
)
def test_an_iterator_is_not_used_up(build):
    rows = iter(range(5))
    assert "only once" in repr(flow.show(build(rows)))
    assert list(rows) == [0, 1, 2, 3, 4]


def test_an_open_file_is_not_used_up():
    lines = io.StringIO("a\nb\n")
    assert "only once" in repr(flow.show(lambda: (line for line in lines)))
    assert lines.tell() == 0


class Rewinding:
    def __iter__(self):
        self.left = 3
        return self

    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left


def test_an_iterator_that_starts_again_is_read():
    assert drawn(ms.dataset.GeneratorDataset(Rewinding(), ["n"])) == [0, 1, 2]


def test_the_users_code_runs_once_on_the_users_own_objects_and_the_view_says_so():
    calls, rows = [], np.arange(4)

    def reader():
        calls.append("started")
        rows[:] += 1
        yield from rows

    view = flow.show(paddle.batch(reader, 2))
    assert (calls, rows.tolist()) == (["started"], [1, 2, 3, 4])
    assert "code of yours" in repr(view) and "code of yours" in view.drawing.page()


@pytest.mark.parametrize(
    ("build", "note"),
    [
        (lambda: lambda: itertools.count(), "The epoch continues"),
        (lambda: Dataset.range(3).repeat().batch(64), "The epoch continues"),
        (lambda: Dataset.range(10**12).shuffle(10**9), "Stopped after reading"),
        (lambda: paddle.reader.cache(lambda: itertools.count()), "Stopped after reading"),
        (lambda: Dataset.range(5000).shuffle(5000).batch(100), "Only some samples"),
    ],
)
def test_huge_and_endless_sources_are_cut_and_say_so(build, note, monkeypatch):
    monkeypatch.setattr("teachflow.data.preview.MOST_SAMPLES", 6000)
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
