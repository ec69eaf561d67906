"""One of each view, for what must hold of them all."""

import numpy as np

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.models import GPT
from teachflow_widgets.clash import Operand, draw_clash
from tests.support.language import Model, search


def network(layers):
    flow.reset()
    x = fluid.data("x", [None, 2])
    for layer in range(layers):
        x = fluid.layers.fc(x, 3 + layer, act="tanh")
    fluid.optimizer.SGD(0.1).minimize(fluid.layers.mean(x))
    return fluid.default_main_program()


def drawings():
    w, x = flow.Parameter([[0.5, -1.0], [2.0, 0.25]], "w"), flow.Tensor([[1.0, 2.0], [3.0, 4.0]])

    def step():
        flow.optimizers.SGD(0.01).minimize(ops.mean(ops.tanh(x @ w + [1.0, -1.0]) ** 2))

    with flow.record() as recording:
        step()
    with flow.profile() as profile:
        step()
    with flow.live(gradients=True, updates=True) as run:
        for _ in range(30):
            step()
    with flow.live(keep_steps=True) as kept:
        for _ in range(3):
            step()
    net = ms.nn.SequentialCell([ms.nn.Dense(2, 3), ms.nn.ReLU(), ms.nn.Dense(3, 1)])
    sentences = tf.data.Dataset.from_tensor_slices(["my dear", "it is", "a truth"])
    views = {
        "stepper": flow.show(recording),
        "profile": flow.show(profile),
        "timeline": flow.show(profile.timeline),
        "curve": flow.show(run),
        "time travel": flow.show(kept),
        "boxes": flow.show(net, ms.Tensor(x.numpy())),
        "card": flow.show(np.arange(24.0).reshape(2, 3, 4)),
        "pipeline": flow.show(tf.data.Dataset.range(7).shuffle(3).batch(3)),
        "text pipeline": flow.show(sentences.map(lambda s: s).batch(2)),
        "heat map": flow.show(np.random.default_rng(0).normal(size=(40, 60))),
        "beam": flow.show(search()),
        "unrolled": flow.show(Model("gru", "it is a truth universally acknowledged that").unroll()),
        "attention": flow.attention_maps(GPT(9, 8, 8, 2, 2), [[1] * 8] * 2),
        "graph": flow.show(network(1)),
        "folded graph": flow.show(network(5)),
        "passes": flow.show_passes(network(1), []),
        "startup graph": flow.show(fluid.default_startup_program()),
    }
    operands = [Operand("x", (4, 3), "float32", {1}), Operand("w", (2, 5), "float32", {0})]
    return {name: view.drawing for name, view in views.items()} | {"clash": draw_clash(operands)}
