"""Lessons 33 to 36: wrong answers with their hints, and the accuracy that lesson 36 promises."""

import itertools
import random

import nbformat
import numpy as np
import pytest

import teachflow as flow
from lessons.store import execute
from teachflow.dialects import paddle
from teachflow.dialects.paddle import fluid
from teachflow.notebook.checks import optimizers, readers, saving, seeing_clothes
from tests.lessons.test_notebooks import code_cells, read

batch, shuffle = paddle.batch, paddle.reader.shuffle
TOP_EDGES = np.array([[-1, -1, -1], [0, 0, 0], [1, 1, 1]])
RATES = [0.005, 0.0005]


def always(samples):
    return lambda: samples


def mixed(reader, count):
    return batch(shuffle(reader, count), 20)


def start(exe, folder):
    exe.run(fluid.default_startup_program())


def in_turn(*actions):
    def resume(exe, folder):
        for action in actions:
            action(exe, folder)

    return resume


def load_another_weight(exe, folder):
    fluid.global_scope().find_var("fc_0.w_0").get_tensor().set(
        np.float32([[1.7]]), fluid.CPUPlace()
    )


def predicting(name=None, fetch=True, run=True, scale=1):
    def predict(folder, x):
        exe = fluid.Executor(fluid.CPUPlace())
        program, names, targets = fluid.io.load_inference_model(folder, exe)
        feed = {name or names[0]: x * scale}
        return exe.run(program, feed, targets if fetch else []) if run else targets

    return predict


def momentum(velocity=lambda v, g: 0.9 * v + g, step=lambda old, new, g, rate: -rate * new):
    return lambda w, v, g, rate: (w + step(v, velocity(v, g), g, rate), velocity(v, g))


WRONG = {
    readers.pairs: [
        (zip, "the reader itself"),
        (lambda xs, ys: always(zip(xs, ys)), "the second is not"),
        (lambda xs, ys: lambda: iter(xs), "one pair"),
        (lambda xs, ys: lambda: zip(ys, xs), "should give (1, 10)"),
        (lambda xs, ys: lambda: itertools.cycle(zip(xs, ys)), "does not stop"),
    ],
    readers.earliest: [
        (1, "from the start"),
        (200, "counting from 1"),
        (250, "where it went in"),
        (300, "latest"),
        (250 - 100, "does not slide"),
        (250 - 99, "does not slide"),
        (101, "Which ones share"),
    ],
    readers.steps: [
        (353 // 16 * 5, "short batch"),
        (353 // 16 + 1, "one epoch"),
        (353 // 16, "a step too"),
        (353 * 5 // 16 + 1, "never spans"),
        (353 * 5 / 16, "whole numbers"),
        (353 * 5, "counts samples"),
    ],
    readers.mixed_batches: [
        (shuffle, "single samples"),
        (lambda reader, count: batch(shuffle(reader, count), count), "hold 20"),
        (lambda reader, count: mixed(paddle.reader.firstn(reader, 40), count), "exactly once"),
        (lambda reader, count: batch(reader, 20), "old order"),
        (lambda reader, count: shuffle(batch(reader, 20), count), "Shuffle first"),
        (lambda reader, count: mixed(reader, 100), "never come early"),
        (lambda reader, count: mixed(reader, 1000), "before the last sample"),
        (lambda reader, count: mixed(reader, count - 20), "before the last sample"),
        (lambda reader, count: always(list(mixed(reader, count)())), "same order"),
        (lambda reader, count: mixed(reader, count)(), "the reader itself"),
    ],
    saving.files: [
        (3 * 2, "Those are the parameters"),
        (3 * 2 + 1, "also keeps a velocity"),
        (3 * 2 + 2, "not one for the whole"),
        (3 * 3 + 1, "biases"),
        (3 * 4, "One more"),
        (3 * 5, "share one"),
        (300, "one file for each Variable"),
    ],
    saving.resume: [
        (in_turn(), "no values"),
        (in_turn(fluid.io.load_persistables, start), "before you load"),
        (in_turn(start, fluid.io.load_params), "velocity is not"),
        (in_turn(fluid.io.load_params), "velocity is not"),
        (in_turn(start, load_another_weight), "another model's"),
        (lambda exe, folder: fluid.io.load_persistables(folder, exe), "Mind the order"),
        (None, "function itself"),
    ],
    saving.predict: [
        (predicting(name="x"), "another name"),
        (predicting(fetch=False), "fetch_list"),
        (predicting(run=False), "no numbers"),
        (predicting(scale=2), "3 and 15"),
    ],
    optimizers.momentum_step: [
        (lambda w, v, g, rate: w - rate * (0.9 * v + g), "two things"),
        (lambda *given: momentum()(*given)[::-1], "`w` first"),
        (momentum(velocity=lambda v, g: v), "old velocity. Return"),
        (momentum(velocity=lambda v, g: v + g), "all of the old"),
        (momentum(velocity=lambda v, g: v + 0.9 * g), "belongs to"),
        (momentum(velocity=lambda v, g: 0.9 * v + 0.1 * g), "weighted average"),
        (momentum(velocity=lambda v, g: 0.9 * v - g), "minus sign"),
        (momentum(step=lambda old, new, g, rate: -rate * old), "Update it first"),
        (momentum(step=lambda old, new, g, rate: -rate * g), "as SGD does"),
        (momentum(step=lambda old, new, g, rate: rate * new), "raises the loss"),
        (momentum(step=lambda old, new, g, rate: -0.01 * new), "all four arguments"),
        (momentum(step=lambda old, new, g, rate: -new), "learning rate"),
    ],
    optimizers.scaled_loss: [
        ((0.15, 0.01), "SGD follows"),
        ((1 + 15, 0.01), "where SGD ends"),
        ((0.01 * -1500, 0.01), "the distance"),
        ((1500, 0.01), "size of the gradient"),
        ((15, 0.01 * 100), "has grown"),
        ((15, 1 + 0.01), "where Adam ends"),
        ((15, 0.01 * 100 / 100**0.5), "undoes the square"),
    ],
    optimizers.schedule: [
        ((420, RATES), "both lists"),
        (([7], RATES), "not epochs"),
        (([7 * 3000], RATES), "counts samples"),
        (([7 * 50], RATES), "size of a batch"),
        (([0, 420], RATES), "without the start"),
        (([420, 600], RATES), "without the end"),
        (([420], RATES[::-1]), "comes first"),
        (([420], [0.005, 0.1]), "not factors"),
        (([420], RATES[1:]), "before the boundary"),
    ],
    seeing_clothes.top_edges: [
        ([-1, 0, 1], "3 rows"),
        (TOP_EDGES * np.nan, "finite"),
        (TOP_EDGES.clip(min=0), "nine weights"),
        (TOP_EDGES.T, "vertical"),
        (-TOP_EDGES, "Swap the signs"),
        (0 * TOP_EDGES, "0 on the edge"),
    ],
    seeing_clothes.shape: [
        ([None, 6, 11, 11], "three sizes"),
        ([6, 22, 22], "Now pool"),
        ([6, 28 // 2, 28 // 2], "must fit"),
        ([6, 21 // 2, 21 // 2], "+ 1"),
        ([6, 21 / 2, 21 / 2], "+ 1"),
        ([1, 11, 11], "channel of its own"),
        ([11, 11, 6], "come first"),
    ],
    seeing_clothes.accuracy: [
        (lambda p, labels: np.sum(p.argmax(1) == labels[:, 0]), "how many"),
        (lambda p, labels: 100 * np.mean(p.argmax(1) == labels[:, 0]), "percentage"),
        (lambda p, labels: np.mean(p.argmax(1) != labels[:, 0]), "is wrong"),
        (lambda p, labels: np.mean(p.max(1) == labels[:, 0]), "None match"),
        (lambda p, labels: np.mean(p.argmax(1) == labels), "every label"),
        (lambda p, labels: np.sum(p.argmax(1) == labels) / len(p), "every label"),
    ],
}


@pytest.fixture(autouse=True)
def import_hook():
    flow.enable()


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (readers.pairs, lambda xs, ys: lambda: zip(xs, ys)),
        (saving.resume, fluid.io.load_persistables),
        (saving.predict, predicting()),
        (seeing_clothes.top_edges, [[-1, -2, -1], [0, 0, 0], [1, 2, 1]]),
        (seeing_clothes.top_edges, [[0, -0.1, 0], [0, 0.1, 0], [0, 0, 0]]),
    ],
)
def test_another_right_answer_passes(check, answer):
    assert check(answer).outcome == "Correct"


def test_checking_a_shuffle_leaves_the_lessons_next_shuffle_alone():
    before = random.getstate()
    assert readers.mixed_batches(mixed).outcome == "Correct"
    assert random.getstate() == before


def test_checking_a_load_leaves_the_students_weights_alone():
    fluid.layers.fc(fluid.data("x", [None, 1]), 1, param_attr=fluid.initializer.Constant(7))
    fluid.Executor(fluid.CPUPlace()).run(fluid.default_startup_program())
    assert saving.resume(fluid.io.load_persistables).outcome == "Correct"
    assert saving.predict(predicting()).outcome == "Correct"
    assert np.array(fluid.global_scope().find_var("fc_0.w_0").get_tensor()).item() == 7


def test_the_classifier_reaches_82_percent_from_another_seed_too():
    lesson = read("36_seeing_clothes.ipynb")
    [setup] = [cell for cell in code_cells(lesson) if "seed(0)" in cell.source]
    setup.source = setup.source.replace("seed(0)", "seed(1)")
    lesson.cells.append(nbformat.v4.new_code_cell("print(on_test[-1], np.mean(guesses == labels))"))
    execute(lesson)
    reported, recounted = map(float, lesson.cells[-1].outputs[0].text.split())
    assert reported == pytest.approx(recounted)
    assert recounted >= 0.82


def test_the_cells_after_an_interrupted_training_still_run():
    lesson = read("36_seeing_clothes.ipynb")
    [training] = [cell for cell in code_cells(lesson) if "teachflow.live()" in cell.source]
    step = "exe.run(feed=feeder.feed(batch))"
    training.source = training.source.replace(step, f"{step}; raise KeyboardInterrupt")
    training.metadata["tags"] = ["raises-exception"]
    execute(lesson)
    [report] = [cell for cell in code_cells(lesson) if "More than 82%" in cell.source]
    assert report.outputs[-1].text.endswith("False\n")
