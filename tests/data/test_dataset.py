"""Dataset's steps: what they give, in which order, and what they refuse."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import nn, ops
from teachflow.data import Dataset
from teachflow.data.preview import Preview
from tests.support.refusals import refused


def numbers(count=20):
    return Dataset.from_arrays(np.arange(count, dtype="float64")[:, None], np.arange(count))


def generated(count=20):
    return Dataset.from_generator(lambda: (([float(n)], n) for n in range(count)))


def labels(dataset):
    return [y.tolist() for _, y in dataset]


SOURCES = pytest.mark.parametrize("source", [numbers, generated])


@SOURCES
def test_batches_are_float32_and_int64(source):
    *full, (x, y) = source(5).batch(2)
    assert_array_equal(x, np.float32([[4]]), strict=True)
    assert_array_equal(y, np.int64([4]), strict=True)
    assert labels(full) == labels(source(5).batch(2, drop_last=True)) == [[0, 1], [2, 3]]


def test_only_a_target_is_widened():
    pixels = np.zeros((2, 3), "uint8")
    x, y = next(iter(Dataset.from_arrays(pixels, np.uint8([1, 2]))))
    assert (x.dtype, y.dtype) == ("uint8", "int64")
    assert next(iter(Dataset.from_arrays(flow.Tensor([1.0, 2.0])).batch(2))).tolist() == [1, 2]


@SOURCES
def test_map_filter_and_take(source):
    odd = source().filter(lambda x, y: y % 2).map(lambda x, y: (x / np.float64(2), y)).take(3)
    assert [(x.tolist(), x.dtype) for x, _ in odd] == [([n / 2], "float32") for n in (1, 3, 5)]
    named = source(2).map(lambda x, y: {"x": x, "y": y}).batch(2)
    assert next(iter(named))["y"].tolist() == [0, 1]


def test_the_length_where_it_is_known():
    assert len(numbers().shuffle().map(lambda x, y: x).take(11).batch(4)) == 3
    assert len(numbers().batch(8, drop_last=True)) == 2
    assert repr(numbers().batch(8)) == "<Dataset of 3 batches: from_arrays, batch>"
    for unknown in (generated(), numbers().filter(lambda x, y: True)):
        assert unknown
        with refused("sum(1 for _ in dataset)", kind=TypeError):
            len(unknown)


def test_nothing_that_the_user_writes_to_is_the_datasets_own():
    def doubling(x, y):
        x *= 2
        return x, y

    array = np.ones((4, 2), "float32")
    dataset = Dataset.from_arrays(array, [0, 1, 0, 1])
    array[:] = 5
    flow.show(dataset.map(doubling))
    for x, _ in [*dataset, *dataset.batch(4), *dataset.map(doubling)]:
        x[...] = 7
    assert next(iter(dataset.batch(4)))[0].tolist() == [[1, 1]] * 4


def test_a_generator_may_reuse_its_array():
    def counting():
        row = np.zeros(1, "float32")
        for row[0] in range(3):
            yield row

    assert next(iter(Dataset.from_generator(counting).batch(3))).tolist() == [[0], [1], [2]]


def test_batching_arrays_does_no_python_work_for_each_sample():
    def calls(size):
        train, _ = numbers(10 * size).shuffle().split(0.5)
        batches, events = train.take(4 * size).shuffle().batch(size), []
        sys.setprofile(lambda *event: events.append(event))
        list(batches)
        sys.setprofile(None)
        return len(events)

    calls(1)
    assert calls(1000) < calls(2) + 500


@SOURCES
@pytest.mark.parametrize("buffer", [None, 10])
def test_each_epoch_has_its_own_order_which_the_seed_repeats(source, buffer):
    shuffled = source().shuffle(buffer)
    first, second = labels(shuffled), labels(shuffled)
    assert first != second
    assert sorted(first) == sorted(second) == list(range(20))
    assert all(x[0] == y for x, y in shuffled)
    flow.seed(0)
    started = iter(shuffled)
    assert (labels(shuffled), labels(started)) == (second, first)


def test_a_buffer_shuffles_an_endless_generator():
    assert len(set(labels(generated(10**12).shuffle(8).take(30)))) == 30


def test_the_view_shows_the_next_epoch_and_leaves_it_to_come():
    batches = numbers().shuffle().take(15).shuffle().batch(4)
    shown = [element.value for element in Preview(batches._describe_()).lanes[-1].elements]
    page = flow.show(batches).drawing.svg()
    assert labels(shown) == labels(batches)
    assert all(title in page for title in ("from_arrays", "shuffle()", "take(15)", "batch(4)"))


class Line(nn.Module):
    def __init__(self):
        self.weight = flow.Parameter([[0.0]])

    def forward(self, x):
        return x @ self.weight


def squared_error(prediction, target):
    return ops.mean((prediction - target) ** 2)


def test_training_resumes_bit_for_bit(tmp_path):
    def start():
        x = np.linspace(0, 1, 30)[:, None]
        train, _ = Dataset.from_arrays(x, np.sin(9 * x)).shuffle().split(0.8)
        return Line(), flow.optimizers.Adam(0.1), train.batch(4)

    net, adam, batches = start()
    flow.fit(net, squared_error, adam, batches, epochs=2, progress=False)
    flow.save_checkpoint(tmp_path / "half.safetensors", net, adam)
    straight = flow.fit(net, squared_error, adam, batches, epochs=2, progress=False)

    net, adam, batches = start()
    flow.load_checkpoint(tmp_path / "half.safetensors", net, adam)
    resumed = flow.fit(net, squared_error, adam, batches, epochs=2, progress=False)
    assert resumed.losses == straight.losses


def test_fit_and_evaluate_refuse_single_samples():
    sgd = flow.optimizers.SGD()
    with refused("one sample at a time", "batch(32)"):
        flow.fit(Line(), squared_error, sgd, numbers())
    with refused("batch(32)"):
        flow.fit(Line(), squared_error, sgd, numbers().batch(2), validation=generated())
    batches = Dataset.from_generator(lambda: [([[1.0]], [[2.0]])], batched=True)
    assert flow.evaluate(Line(), squared_error, batches) == {"loss": 4}


BEFORE_A_SPLIT = {
    "nothing": lambda d: d,
    "shuffle": lambda d: d.shuffle(),
    "a buffer": lambda d: d.shuffle(7).map(lambda x, y: (x, y)),
    "take": lambda d: d.shuffle().take(50),
    "filter": lambda d: d.shuffle().filter(lambda x, y: y % 2 == 0).shuffle(),
    "split": lambda d: d.shuffle().split(0.5)[1],
}


@SOURCES
@pytest.mark.parametrize("steps", BEFORE_A_SPLIT)
def test_the_parts_of_a_split_never_change(source, steps):
    whole = BEFORE_A_SPLIT[steps](source(100))
    train, test = whole.split(0.8)
    kept, held_out, count = set(labels(train)), set(labels(test)), len(labels(whole))
    assert (len(kept), len(train), len(test)) == (0.8 * count, 0.8 * count, 0.2 * count)
    assert not kept & held_out
    assert min(held_out) < 50 < max(held_out), "A table may be sorted by class."
    assert set(labels(test)) == set(labels(whole.split(0.8)[1])) == held_out
    assert (labels(train) == labels(train)) == (steps == "nothing")


def test_a_split_is_the_same_in_another_process_and_follows_the_seed():
    code = "import teachflow as f; print(*f.data.Dataset.from_arrays(range(50)).split(0.8)[1])"
    there = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert labels(numbers(50).split(0.8)[1]) == list(map(int, there))
    other = labels(numbers(50).split(0.8, seed=1)[1])
    flow.seed(1)
    assert labels(numbers(50).split(0.8)[1]) == other != list(map(int, there))


def test_a_generator_that_shuffles_by_itself_is_split_once():
    train, test = Dataset.from_generator(lambda: np.random.permutation(20)).split(0.5)
    assert sorted([*train, *test]) == list(range(20))


def test_a_map_still_runs_in_each_epoch_after_a_split():
    noisy, _ = numbers().map(lambda x, y: np.random.random()).split(0.5)
    assert list(noisy) != list(noisy)


@pytest.mark.parametrize(
    ("sizes", "wanted"),
    [
        ([0.7, 0.15, 0.15], [14, 3, 3]),
        ([[0.8, 0.2]], [16, 4]),
        ([0.5, 0.25], [10, 5, 5]),
        ([15], [15, 5]),
        ([12, 8], [12, 8]),
    ],
)
def test_the_sizes_of_a_split(sizes, wanted):
    parts = numbers().split(*sizes, shuffle=False)
    assert [len(part) for part in parts] == wanted
    assert [y for part in parts for y in labels(part)] == list(range(20))


MISTAKES = {
    "2 and 3 rows": lambda: Dataset.from_arrays([1, 2], [1, 2, 3]),
    "a single value": lambda: Dataset.from_arrays(1, 2),
    "no array": lambda: Dataset.from_arrays(),
    "different lengths": lambda: Dataset.from_arrays([[1], [2, 3]]),
    "without calling it": lambda: Dataset.from_generator(iter([1])),
    "`yield`": lambda: list(Dataset.from_generator(lambda: None)),
    "from_arrays(x, y), or": lambda: Dataset([1], [2]),
    "lambda x, y": lambda: list(numbers().map(lambda x: x)),
    "at sample 0": lambda: list(numbers().map(lambda x, y: None)),
    "True or False": lambda: list(numbers().filter(lambda x, y: [True, False])),
    "needs a function": lambda: numbers().map(3),
    "number 1 has [2]": lambda: list(Dataset.from_generator(lambda: [[1], [1, 2]]).batch(2)),
    "differ in their parts": lambda: list(Dataset.from_generator(lambda: [(1,), (1, 2)]).batch(2)),
    "batch once": lambda: numbers().batch(2).batch(2),
    "Split first": lambda: numbers().batch(2).split(0.5),
    "add up to 1.1": lambda: numbers().split(0.8, 0.3),
    "split(0.8)": lambda: numbers().split(80.0),
    "at least one sample": lambda: numbers().split(0.99),
    "20 samples cannot": lambda: numbers().split(80),
    "size is 0": lambda: numbers().batch(0),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_explained(words):
    with refused(words):
        MISTAKES[words]()


@pytest.mark.parametrize("source", [numbers, generated])
def test_to_arrays_stacks_what_an_epoch_gives(source):
    x, y = source().filter(lambda x, y: y % 7 == 0).map(lambda x, y: (2 * x, y)).to_arrays()
    assert (x.tolist(), y.tolist(), x.dtype) == ([[0], [14], [28]], [0, 7, 14], "float32")
    with refused("before batch"):
        source().batch(2).to_arrays()
    with refused("no samples"):
        source().take(0).to_arrays()
