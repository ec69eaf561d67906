"""What the recorded cases leave out: nesting, initial states, changing lengths and mistakes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import ops
from teachflow.dialects.paddle import fluid
from tests.support.refusals import refused

layers, CPU = fluid.layers, fluid.CPUPlace()


def values(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype("float32")


def words(width, level=1):
    return fluid.data("x", [None, width], lod_level=level)


def started(place=CPU):
    executor = fluid.Executor(place)
    executor.run(fluid.default_startup_program())

    def run(fetches, rows, lengths, program=None, **others):
        feed = {"x": fluid.create_lod_tensor(np.float32(rows), lengths, place), **others}
        return executor.run(program, feed, fetches, return_numpy=False)

    return run


def test_words_pool_into_sentences_and_those_into_paragraphs(place):
    sentences = layers.sequence_pool(words(1, level=2), "sum", pad_value=-1)
    paragraphs = layers.sequence_pool(sentences, "max")
    rows = [[1], [2], [3], [4]]
    inner, outer = started(place)([sentences, paragraphs], rows, [[2, 1], [3, 0, 1]])
    assert (np.ravel(inner).tolist(), inner.lod()) == ([6, -1, 4], [[0, 2, 3]])
    assert (np.ravel(outer).tolist(), outer.lod()) == ([6, 4], [])


def test_the_first_of_equal_maxima_takes_the_gradient():
    gradient = flow.grad(lambda x: ops.sum(ops.sequence_pool(x, [3, 2], "max")))
    assert gradient(flow.Tensor([0.0, 1.0, 1.0, 2.0, 2.0])).numpy().tolist() == [0, 1, 0, 1, 0]


def test_softmax_does_not_overflow_beside_a_sequence_of_small_scores():
    assert_allclose(ops.sequence_softmax([900.0, 900.0, -900.0], [2, 1]), [0.5, 0.5, 1])


def test_a_recurrent_layer_carries_on_from_its_last_state(place):
    x, h, c = words(8), fluid.data("h", [None, 2]), fluid.data("c", [None, 2])
    states = [*layers.dynamic_lstm(x, 8, h, c)]
    last = [layers.sequence_last_step(state) for state in states]
    run, rows, zeros = started(place), values(5, 8), np.zeros((2, 2), "float32")
    at_once = run(last, rows, [[2, 3]], h=zeros, c=zeros)
    h1, c1 = run(last, rows[[0, 2, 3]], [[1, 2]], h=zeros, c=zeros)
    assert_allclose(run(last, rows[[1, 4]], [[1, 1]], h=h1, c=c1), at_once, atol=1e-6)


def test_lengths_are_checked_again_when_the_shapes_stay_the_same():
    hidden = layers.dynamic_gru(words(6), 2, h_0=fluid.data("h", [None, 2]))
    run = started()
    run([hidden], values(4, 6), [[1, 3]], h=values(2, 2))
    with refused("3 sequences", "2 rows"):
        run([hidden], values(4, 6), [[1, 1, 2]], h=values(2, 2))
    with refused("plain array", "create_lod_tensor"):
        fluid.Executor(CPU).run(feed={"x": values(4, 6), "h": values(2, 2)})


def test_a_saved_model_gives_the_same_answers(tmp_path):
    hidden, _ = layers.dynamic_lstm(layers.sequence_conv(words(2, level=2), 12), 12)
    hidden = layers.dynamic_gru(hidden, 1, is_reverse=True, origin_mode=True)
    out = layers.sequence_pool(layers.sequence_softmax(hidden), "first", pad_value=7)
    batch, executor = (values(5, 2), [[2, 1], [2, 0, 3]]), fluid.Executor(CPU)
    run = started()
    [before] = run([out], *batch)
    fluid.io.save_inference_model(str(tmp_path), ["x"], [out], executor)
    with fluid.scope_guard(fluid.Scope()):
        program, _, targets = fluid.io.load_inference_model(str(tmp_path), executor)
        [after] = run(targets, *batch, program)
    assert_allclose(after, before)
    assert after.lod() == [[0, 2, 3]]


def test_a_training_step_can_be_recorded():
    hidden, _ = layers.dynamic_lstm(layers.sequence_conv(words(2), 12), 12)
    scores = layers.sequence_softmax(layers.dynamic_gru(hidden, 1))
    fluid.optimizer.SGD(0.1).minimize(layers.mean(layers.sequence_pool(scores, "max")))
    run = started()
    with flow.record() as recording:
        run([], values(5, 2), [[2, 3]])
    events = {event.op: event for event in recording.events}
    assert [value.shape for value in events["lstm"].outputs[-3:]] == [(5, 3), (5, 3), (5, 12)]
    assert {"gru_grad", "lstm_grad", "sequence_conv_grad"} <= set(events)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: layers.sequence_pool(x, "mean"), "average"),
        (lambda x: layers.sequence_last_step(layers.sequence_last_step(x)), "lod_level=1"),
        (lambda x: layers.sequence_softmax(x), "one score for each token"),
        (lambda x: layers.sequence_conv(x, 2, filter_stride=2), "filter_stride"),
        (lambda x: layers.sequence_conv(x, 2, padding=False), "padding"),
        (lambda x: layers.sequence_conv(x, 2, 0), "filter_size"),
        (lambda x: layers.dynamic_gru(x, 8), "3 × 8 = 24"),
        (lambda x: layers.dynamic_gru(values(2, 6), 2), "needs a Variable"),
        (lambda x: layers.dynamic_gru(fluid.data("y", [None, 1, 6], lod_level=1), 2), "embedding"),
        (lambda x: layers.dynamic_lstm(x, 2), "size=4 * hidden"),
        (lambda x: layers.dynamic_lstm(x, 8, bias_attr=False), "always has a bias"),
        (lambda x: layers.dynamic_lstm(x, 8, cell_activation="elu"), "'identity'"),
        (lambda x: layers.dynamic_lstm(x, 8, fluid.data("h", [None, 8])), "make it [?, 2]"),
    ],
)
def test_mistakes_are_refused_while_building(build, message):
    with refused(message):
        build(words(8))


@pytest.mark.parametrize(
    ("lengths", "message"),
    [
        ([2, 2], "add up to 4"),
        ([4, -1], "length -1"),
        ([[1, 2]], "one number"),
        ([1.5], "integers"),
    ],
)
def test_the_core_refuses_lengths_that_do_not_fit(lengths, message):
    with refused(message):
        ops.sequence_pool(values(3, 2), lengths, "sum")


def test_a_gradient_through_the_gates_is_refused_rather_than_lost():
    def loss(x):
        return ops.sum(ops.gru(x, [3], values(1, 2), values(1, 1)).gates)

    with refused("gates of gru", "stop_gradient"):
        flow.grad(loss)(flow.Tensor(values(3, 3)))
