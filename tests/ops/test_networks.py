"""What the table of cases cannot say about the ops of dense and image networks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import grad, ops
from teachflow_kernels import convolution
from tests.support.places import StrictPlace
from tests.support.refusals import refused
from tests.support.strict_arrays import counting


def ones(*shape):
    return np.ones(shape, "float32")


def test_a_convolution_in_bands_equals_one_in_a_piece(monkeypatch):
    x, filters = np.random.normal(size=(2, 4, 11, 6)), np.random.normal(size=(4, 2, 3, 2))

    def loss(x, filters):
        return ops.sum(ops.sin(ops.conv2d(x, filters, stride=(2, 1), padding=1, groups=2)))

    def results():
        return [loss(x, filters), *grad(loss, (0, 1))(x, filters)]

    whole = results()
    for band_bytes in (1, 11_000):  # a row at a time, and 6 rows as 4 and 2
        monkeypatch.setattr(convolution, "_BAND_BYTES", band_bytes)
        for banded, expected in zip(results(), whole):
            assert_allclose(banded, expected)


def test_max_pool_gives_a_tie_to_the_first_cell():
    gradient = grad(lambda x: ops.sum(ops.max_pool2d(x, 2)))(ones(1, 1, 2, 4))
    assert_array_equal(gradient[0, 0], [[1, 0, 1, 0], [0, 0, 0, 0]])


def test_a_fetched_picture_is_laid_out_like_any_array():
    assert ops.conv2d(ones(2, 1, 3, 3), ones(2, 1, 2, 2)).numpy().flags.c_contiguous


def test_a_class_that_is_ruled_out_costs_nothing():
    logits, p, targets = flow.Tensor([0, -np.inf]), flow.Tensor([1.0, 0.0]), [1.0, 0.0]
    assert ops.softmax_with_cross_entropy(logits, targets)[0] == ops.cross_entropy(p, targets) == 0
    assert_array_equal(grad(ops.cross_entropy)(p, targets), [-1, 0])


def test_plain_lists_serve_as_scores_and_labels():
    assert_allclose(ops.cross_entropy([[0.5, 0.5]], [1]), [np.log(2)], rtol=1e-6)
    assert ops.accuracy([[0.2, 0.8], [0.4, 0.6]], [1, 0]) == 0.5


def test_dropout_drops_anew_on_each_run_and_not_in_a_test_clone(place):
    with flow.Program() as program:
        out = ops.dropout(flow.input("x", [None]), 0.25)
    first, second, tested = (
        flow.Executor(place).run(each, {"x": ones(10_000)}, out)[0]
        for each in (program, program, program.clone(for_test=True))
    )
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.25**2, abs=0.02)
    assert_array_equal(tested, 1)


@pytest.mark.parametrize("rate", [0, 1])
def test_dropout_may_drop_nothing_or_everything(rate):
    assert_array_equal(ops.dropout(ones(100), rate), 1 - rate)


def test_a_test_clone_reads_the_running_statistics_and_leaves_them_alone():
    mean, variance = (flow.Parameter([start], trainable=False) for start in (0.0, 1.0))
    with flow.Program() as program:
        x = flow.input("x", [None, 1])
        result = ops.batch_norm(x, [1], [0], mean, variance, momentum=0.5, epsilon=0)
        mean.assign(result.running_mean)
        variance.assign(result.running_variance)
    feed, fetches = {"x": [[1], [7]]}, [result.out, mean, variance]
    out, *statistics = flow.Executor().run(program, feed, fetches)
    assert (out.tolist(), statistics) == ([[-1], [1]], [2, 5])
    out, *statistics = flow.Executor().run(program.clone(for_test=True), feed, fetches)
    assert statistics == [2, 5]
    assert_allclose(out, np.array([[-1], [5]]) / 5**0.5, rtol=1e-6)


def test_a_convolutional_step_waits_for_the_device_only_to_check_its_labels():
    with flow.Program() as program:
        x, labels = flow.input("x", [None, 1, 6, 6]), flow.input("labels", [None], "int64")
        features = ops.max_pool2d(ops.conv2d(x, flow.Parameter(ones(3, 1, 3, 3)), padding=1), 2)
        statistics = [flow.Parameter(ones(3)) for _ in range(4)]
        features = ops.dropout(ops.batch_norm(features, *statistics).out)
        logits = ops.reshape(ops.average_pool2d(features, None), [None, 3])
        loss = ops.mean(ops.softmax_with_cross_entropy(logits, labels)[0])
        flow.optimizers.Adam().minimize(loss)
    executor, feed = flow.Executor(StrictPlace()), {"x": ones(2, 1, 6, 6), "labels": [0, 2]}
    executor.run(program, feed, loss)
    with counting() as transfers:
        executor.run(program, feed, loss)
    assert transfers == {"to_device": 2, "to_host": 1, "waits": 1}


PICTURES, FILTERS, SCORES = ones(1, 2, 4, 4), ones(3, 2, 3, 3), ones(2, 3)
MISTAKES = {
    "4 axes, but got [2, 4, 4]": lambda: ops.conv2d(PICTURES[0], FILTERS),
    "filters have 4 axes": lambda: ops.conv2d(PICTURES, FILTERS[0]),
    "2 channels, but the filters are made for 1": lambda: ops.conv2d(PICTURES, FILTERS[:, :1]),
    "2 channels, but the filters are made for 3": lambda: ops.conv2d_transpose(PICTURES, FILTERS),
    "3 filters do not split": lambda: ops.conv2d(PICTURES, FILTERS[:, :1], groups=2),
    "5 pixels does not fit a height of 4": lambda: ops.conv2d(PICTURES, FILTERS, dilation=2),
    "stride is 0": lambda: ops.conv2d(PICTURES, FILTERS, stride=0),
    "one number, or two": lambda: ops.conv2d(PICTURES, FILTERS, stride=[1, 1, 1]),
    "'FULL' is no padding": lambda: ops.conv2d(PICTURES, FILTERS, padding="FULL"),
    "-1 is no padding": lambda: ops.max_pool2d(PICTURES, 2, padding=-1),
    "less than the stride": lambda: ops.conv2d_transpose(PICTURES, FILTERS[:2], extra=(1, 0)),
    "leaves nothing": lambda: ops.conv2d_transpose(PICTURES, FILTERS[:2], padding=3),
    "wholly outside": lambda: ops.max_pool2d(PICTURES, 1, 2, ceil_mode=True),
    "from 0 to 2, but got 3": lambda: ops.cross_entropy(SCORES, [0, 3]),
    "from 0 to 2, but got -1": lambda: ops.softmax_with_cross_entropy(SCORES, [0, -1]),
    "from 0 to 1, but got 2": lambda: ops.one_hot([2], 2),
    "as many labels as samples": lambda: ops.accuracy(SCORES, [0]),
    "one label for each row": lambda: ops.cross_entropy(SCORES, [[0, 1, 0]] * 2),
    "class numbers int64": lambda: ops.cross_entropy(SCORES, [[0.0], [1.0]]),
    "ignore_index needs": lambda: ops.cross_entropy(SCORES, SCORES, ignore_index=0),
    "has no 4 largest": lambda: ops.top_k(SCORES, 4),
    "k must be from 1 to 3": lambda: ops.top_k(SCORES, flow.Tensor(4)),
    "needs a probability": lambda: ops.dropout(SCORES, 50),
    "has 3 channels": lambda: ops.batch_norm(SCORES, *[ones(2)] * 4),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_explained(words):
    with refused(words):
        MISTAKES[words]()
