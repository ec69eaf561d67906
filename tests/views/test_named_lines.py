"""The workings of updates, batch norm and recurrent layers, against the numbers that ran."""

import re
from functools import partial

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops, optimizers
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.dialects.tensorflow import keras
from teachflow.nn.recurrence import Recurrence
from teachflow.views.graph import Graph
from teachflow.views.origins import Explainer, writing
from tests.views.test_origins import evaluate, numbers

X, PICTURES, SEQUENCES = numbers(4, 2), numbers(3, 2, 2, 2), numbers(2, 3, 2)
LENGTHS = [2, 3, 1]


def core(optimizer):
    w = flow.Parameter(numbers(2), "w")
    return lambda: optimizer.minimize(ops.sum(ops.sin(X @ w)))


def in_fluid(optimizer, network=lambda x: fluid.layers.fc(x, 1), x=X, lengths=None):
    given = fluid.data("x", [None, *x.shape[1:]], lod_level=1 if lengths else 0)
    optimizer.minimize(fluid.layers.mean(fluid.layers.exp(network(given))))
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    fed = fluid.create_lod_tensor(x, [lengths], fluid.CPUPlace()) if lengths else x
    return lambda: executor.run(feed={"x": fed})


def in_keras(optimizer, layer=None, x=X):
    layer = layer or keras.layers.Dense(1)

    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.exp(layer(tf.constant(x), training=True)))
        weights = layer.trainable_variables
        optimizer.apply(tape.gradient(loss, weights), weights)

    return step


def in_mindspore(optimizer, net=None, x=X):
    net = net or ms.nn.Dense(2, 2)
    loss = ms.nn.WithLossCell(net, ms.nn.MSELoss())
    step = ms.nn.TrainOneStepCell(loss, optimizer(net.trainable_params())).set_train()
    return lambda: step(ms.Tensor(x), ms.Tensor(np.cos(x)))


def module(layer, x, pick=lambda out: out):
    x = flow.Parameter(x, "x")
    return lambda: optimizers.SGD(0.1).minimize(ops.sum(ops.exp(pick(layer(x)))))


def padded(cell):
    """Sequences of unequal length, read from their ends, from a given state."""
    layer = Recurrence(cell, 2, 2)
    weights = [[flow.Parameter(numbers(*shape) / 2) for shape in next(layer.shapes()).values()]]
    starts = [flow.Tensor(numbers(1, 3, 2) + i) for i in range(1 + (cell == "lstm"))]
    lengths = flow.Tensor([2, 0, 1])
    return module(
        lambda x: layer.read(x, starts, weights, False, "tanh", lengths, True)[0], SEQUENCES
    )


def paddle(op, blocks, *shapes, **settings):
    weights = [flow.Parameter(numbers(*shape) / 2) for shape in shapes]
    return module(lambda x: op(x, LENGTHS, *weights, **settings).hidden, numbers(6, 2 * blocks))


def fluid_sequences(layer, blocks):
    return in_fluid(fluid.optimizer.SGD(0.1), layer, numbers(6, 2 * blocks), LENGTHS)


first, of_keras, of_fluid = (lambda out: out[0]), keras.optimizers, fluid.optimizer
RUNS = {
    "decay": lambda: core(optimizers.SGD(0.1, weight_decay=0.2)),
    "momentum": lambda: core(optimizers.Momentum(0.1, 0.8)),
    "Nesterov": lambda: core(optimizers.Momentum(0.1, 0.8, nesterov=True)),
    "Adagrad": lambda: core(optimizers.Adagrad(0.1, 0.3, 0.2)),
    "RMSProp": lambda: core(optimizers.RMSProp(0.1, 0.7, 0.3, momentum=0.5)),
    "centered": lambda: core(optimizers.RMSProp(0.1, 0.7, 0.3, centered=True)),
    "Adam": lambda: core(optimizers.Adam(0.1, 0.6, 0.8, 0.3, weight_decay=0.1)),
    "Fluid Adam": lambda: in_fluid(
        of_fluid.Adam(0.1, regularization=fluid.regularizer.L1Decay(0.1))
    ),
    "Fluid clipped": lambda: in_fluid(
        of_fluid.Momentum(0.1, 0.9, grad_clip=fluid.clip.GradientClipByGlobalNorm(0.1))
    ),
    **{
        f"Keras {name}": lambda name=name: in_keras(getattr(of_keras, name)(0.1))
        for name in ["RMSprop", "Adagrad", "Adadelta", "Adam", "AdamW", "Adamax", "Nadam"]
    },
    "Keras Nesterov": lambda: in_keras(of_keras.SGD(0.1, 0.9, True, clipvalue=0.5)),
    "MindSpore SGD": lambda: in_mindspore(
        partial(ms.nn.SGD, momentum=0.9, dampening=0.1, weight_decay=0.1)
    ),
    "MindSpore Adam": lambda: in_mindspore(partial(ms.nn.Adam, learning_rate=0.1)),
    "AdamWeightDecay": lambda: in_mindspore(
        partial(ms.nn.AdamWeightDecay, learning_rate=0.1, eps=0.1, weight_decay=0.3)
    ),
    "BatchNorm1d": lambda: module(nn.BatchNorm1d(2, eps=0.1, momentum=None), X),
    "BatchNorm2d": lambda: module(nn.BatchNorm2d(2), PICTURES),
    "in eval": lambda: module(nn.BatchNorm2d(2).eval(), PICTURES),
    "Fluid batch norm": lambda: in_fluid(of_fluid.SGD(0.1), fluid.layers.batch_norm, PICTURES),
    "Keras batch norm": lambda: in_keras(
        of_keras.SGD(), keras.layers.BatchNormalization(), PICTURES
    ),
    "MindSpore batch norm": lambda: in_mindspore(ms.nn.SGD, ms.nn.BatchNorm2d(2), PICTURES),
    "RNN": lambda: module(nn.RNN(2, 2, nonlinearity="relu", bias=False), SEQUENCES, first),
    "GRU": lambda: module(nn.GRU(2, 2, 2, batch_first=True), SEQUENCES, first),
    "LSTM": lambda: module(nn.LSTM(2, 2, bidirectional=True), SEQUENCES, first),
    "LSTMCell": lambda: module(nn.LSTMCell(2, 3), X, first),
    **{f"padded {cell}": partial(padded, cell) for cell in ["rnn", "gru", "lstm"]},
    **{
        f"Keras {name}": lambda name=name: in_keras(
            of_keras.SGD(), getattr(keras.layers, name)(2, return_sequences=True), SEQUENCES
        )
        for name in ["SimpleRNN", "GRU", "LSTM"]
    },
    "MindSpore LSTM": lambda: partial(ms.nn.LSTM(2, 2, 2), ms.Tensor(SEQUENCES)),
    "Paddle's GRU": lambda: paddle(ops.gru, 3, (2, 4), (2, 2), (3, 2)),
    "keeping": lambda: paddle(
        ops.gru, 3, (2, 4), (2, 2), reverse=True, update_keeps=True, candidate="relu"
    ),
    "Paddle's LSTM": lambda: paddle(ops.lstm, 4, (2, 8), reverse=True, cell="identity"),
    "peepholes": lambda: paddle(ops.lstm, 4, (2, 8), (3, 2), (3, 2), (3, 2), candidate="relu"),
    "dynamic_gru": lambda: fluid_sequences(lambda x: fluid.layers.dynamic_gru(x, 2), 3),
    "dynamic_lstm": lambda: fluid_sequences(lambda x: fluid.layers.dynamic_lstm(x, 8)[0], 4),
}
THROUGH_TIME = {"recurrent_layer_grad", "gru_grad", "lstm_grad"}  # only some outputs are explained
OPS = THROUGH_TIME | {"recurrent_layer", "gru", "lstm"}
OPS |= {"batch_statistics", "running_statistics", "batch_norm", "batch_norm_grad", "count_batch"}


def worked_out(step):
    """The event, recorded number and working of each cell, once there is something to remember."""
    step(), step()
    with flow.record() as recording:
        step()
    for scene in recording.scenes:
        explainer = Explainer(Graph(scene.nodes, scene.program).op_ids)
        for event in scene.events:
            names = {node.op.name for node in event.step.nodes}
            if not event.inputs or not (names & OPS or event.phase == "update"):
                continue
            explain = explainer.origins(event).explain
            cells = [
                (event, number, explain(i, cell))
                for i, y in enumerate(event.outputs)
                for cell, number in enumerate(y.value.flat)
            ]
            found = [cell for cell in cells if cell[2]]
            assert found if names & THROUGH_TIME else len(found) == len(cells), event.op
            yield from found


@pytest.mark.parametrize("name", RUNS)
def test_each_line_with_all_its_digits_gives_the_number_that_ran(name, monkeypatch):
    monkeypatch.setattr(writing, "number_text", lambda x, digits=0: f"{float(x):.12f}")
    cells = list(worked_out(RUNS[name]()))
    assert cells
    for event, number, working in cells:
        for text, value in [(working.text, number), *(aside[2:] for aside in working.asides)]:
            assert evaluate(text) == pytest.approx(float(value), rel=2e-5, abs=2e-6), text
            for x, cell, shown in re.findall(r"\{(\d+):(\d+):(.*?)\}", text):
                assert int(cell) in working.reads[int(x)]
                real = event.inputs[int(x)].value.flat[int(cell)]
                assert float(shown) == pytest.approx(real, abs=1e-11)


def lines_of(name, op):
    flow.reset()
    found = [w.asides for event, _, w in worked_out(RUNS[name]()) if event.op == op]
    return [aside.name for aside in max(found, key=len)]


def test_the_lines_have_the_names_that_a_textbook_uses():
    assert lines_of("Adam", "adam") == ["bias correction", "new moment1", "new moment2"]
    assert lines_of("Keras Adamax", "adamax") == ["new moment1", "new moment2"]
    assert lines_of("Fluid batch norm", "batch_norm") == ["mean", "variance"]
    gates = ["forget gate", "input gate", "candidate", "c", "output gate"]
    assert lines_of("dynamic_lstm", "lstm") == [*gates, "h·U [output gate]"]


def test_the_bias_correction_keeps_the_digits_that_it_depends_on():
    cells = worked_out(core(optimizers.Adam(beta2=0.99999)))
    correction = next(cells)[2].asides[0]
    assert evaluate(correction.text) == pytest.approx(float(correction.value), rel=2e-3)


@pytest.mark.parametrize("name", ["GRU", "LSTM", "Keras LSTM", "Adam", "Keras Nadam"])
def test_numbers_gone_wrong_are_still_drawn(name, monkeypatch):
    for array in "X", "SEQUENCES":
        monkeypatch.setitem(globals(), array, globals()[array] * np.nan)
    step = RUNS[name]()
    with flow.record() as recording:
        step()
    assert any(s["origins"]["results"] for s in flow.show(recording).drawing.data["steps"])


def test_a_long_formula_names_the_part_that_it_sets_apart():
    event, *_ = next(cell for cell in worked_out(RUNS["Keras Nadam"]()) if cell[0].op == "nadam")
    part, update, *_ = event.formula.splitlines()
    assert part.startswith("part_1 = ") and update.endswith("kernel − part_1")
