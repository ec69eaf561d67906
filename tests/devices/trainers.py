"""One small classifier in each dialect, sent to its Place in the way that the dialect offers.

Each function yields a Trainer. The first weights are given, since CuPy draws other random numbers.
"""

from collections.abc import Callable
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np

import teachflow as flow
from teachflow import ops
from teachflow.core.place import using

_random = np.random.default_rng(0)
X, W1, W2 = (_random.normal(size=s).astype("float32") for s in [(8, 4), (4, 6), (6, 3)])
LABELS = X[:, :3].argmax(axis=1).astype("int64")
RATE = 0.05


class Trainer(NamedTuple):
    step: Callable[[], float]  # feeds X and LABELS, and fetches the loss
    save: Callable | None = None
    load: Callable | None = None


def _is_gpu(place):
    return isinstance(place, flow.CUDAPlace)


def _core_loss(x, labels, w1, w2):
    logits = ops.tanh(x @ w1) * 2 @ w2
    return ops.mean(ops.softmax_with_cross_entropy(logits, labels)[0])


@contextmanager
def core_program(place, optimizer):
    with flow.Program() as program:
        x, labels = flow.input("x", [None, 4]), flow.input("labels", [None], "int64")
        loss = _core_loss(x, labels, flow.Parameter(W1), flow.Parameter(W2))
        getattr(flow.optimizers, optimizer)(RATE).minimize(loss)
    programs, executor = [program], flow.Executor(place)
    yield Trainer(
        lambda: executor.run(programs[-1], {"x": X, "labels": LABELS}, loss.name)[0].item(),
        partial(flow.save, program),
        lambda path: programs.append(flow.load(path)),
    )


@contextmanager
def core_eager(place, optimizer):
    w1, w2 = flow.Parameter(W1), flow.Parameter(W2)  # on the host, until they are first needed
    rule = getattr(flow.optimizers, optimizer)(RATE)

    def step():
        loss = _core_loss(flow.Tensor(X), flow.Tensor(LABELS), w1, w2)
        rule.minimize(loss)
        return loss.item()

    with using(place):
        yield Trainer(step)


def _fluid_optimizer(fluid, name, **more):
    momentum = [0.9] if name == "Momentum" else []
    return getattr(fluid.optimizer, name)(
        fluid.layers.exponential_decay(RATE, 10, 0.9),
        *momentum,
        regularization=fluid.regularizer.L2Decay(0.001),
        grad_clip=fluid.clip.GradientClipByGlobalNorm(1.0),
        **more,
    )


@contextmanager
def fluid_static(place, optimizer):
    fluid = import_module("paddle.fluid")
    h, labels = fluid.data("x", [None, 4]), fluid.data("labels", [None, 1], "int64")
    for w, act in [(W1, "tanh"), (W2, "softmax")]:
        start = fluid.initializer.NumpyArrayInitializer(w)
        h = fluid.layers.fc(h, w.shape[1], param_attr=start, act=act)
    loss = fluid.layers.mean(fluid.layers.cross_entropy(h, labels))
    _fluid_optimizer(fluid, optimizer).minimize(loss)
    executor = fluid.Executor(place)
    executor.run(fluid.default_startup_program())
    feed = {"x": X, "labels": LABELS[:, None]}
    yield Trainer(
        lambda: executor.run(feed=feed, fetch_list=[loss])[0].item(),
        partial(fluid.io.save_persistables, executor),
        partial(fluid.io.load_persistables, executor),
    )


@contextmanager
def fluid_dygraph(place, optimizer):
    fluid = import_module("paddle.fluid")
    dygraph, given = fluid.dygraph, fluid.initializer.NumpyArrayInitializer
    with dygraph.guard(place):
        net = dygraph.Sequential(
            dygraph.Linear(4, 6, given(W1), act="tanh"),
            dygraph.Linear(6, 3, given(W2), act="softmax"),
        )
        rule = _fluid_optimizer(fluid, optimizer, parameter_list=net.parameters())

        def step():
            x, labels = dygraph.to_variable(X), dygraph.to_variable(LABELS[:, None])
            loss = fluid.layers.mean(fluid.layers.cross_entropy(net(x), labels))
            loss.backward()
            rule.minimize(loss)
            net.clear_gradients()
            return loss.numpy().item()

        def save(path):
            for part in (net, rule):
                fluid.save_dygraph(part.state_dict(), path)

        def load(path):
            for part, state in zip((net, rule), fluid.load_dygraph(path)):
                part.set_dict(state)

        yield Trainer(step, save, load)


@contextmanager
def paddle_v2(place, optimizer):
    paddle = import_module("paddle.v2")
    paddle.init(use_gpu=_is_gpu(place))
    h = paddle.layer.data("x", paddle.data_type.dense_vector(4))
    labels = paddle.layer.data("labels", paddle.data_type.integer_value(3))
    h = paddle.layer.fc(h, 6, act=paddle.activation.Tanh(), name="first")
    h = paddle.layer.fc(h, 3, act=paddle.activation.Softmax(), name="second")
    cost = paddle.layer.classification_cost(h, labels)
    parameters = paddle.parameters.create(cost)
    parameters["_first.w0"], parameters["_second.w0"] = W1, W2
    rule = getattr(paddle.optimizer, optimizer)(learning_rate=RATE / len(X))
    trainer, events = paddle.trainer.SGD(cost, parameters, rule), []

    def step():
        trainer.train(lambda: [list(zip(X, LABELS))], event_handler=events.append)
        return events[-2].cost

    def save(path):
        with open(path, "wb") as file:
            parameters.to_tar(file)

    def load(path):
        with open(path, "rb") as file:
            parameters.init_from_tar(file)

    yield Trainer(step, save, load)


@contextmanager
def _mindspore(mode, place, optimizer):
    ms = import_module("mindspore")
    nn = ms.nn
    ms.set_context(mode=getattr(ms, mode), device_target="GPU" if _is_gpu(place) else "CPU")
    net = nn.SequentialCell(
        nn.Dense(4, 6, ms.Tensor(W1.T), "zeros", activation="tanh"),
        nn.Dense(6, 3, ms.Tensor(W2.T), "zeros"),
    )
    settings = {"momentum": 0.9} if optimizer == "Momentum" else {}
    rule = getattr(nn, optimizer)(net.trainable_params(), learning_rate=RATE, **settings)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    train = nn.TrainOneStepCell(nn.WithLossCell(net, loss), rule)
    yield Trainer(
        lambda: train(ms.Tensor(X), ms.Tensor(LABELS)).asnumpy().item(),
        lambda path: ms.save_checkpoint(train, f"{path}.ckpt"),
        lambda path: ms.load_param_into_net(train, ms.load_checkpoint(f"{path}.ckpt")),
    )


@contextmanager
def _tensorflow(traced, place, optimizer):
    tf = import_module("tensorflow")
    weights, frozen = [tf.Variable(W1), tf.Variable(W2)], tf.Variable([2.0], trainable=False)

    def train(x, labels):
        with tf.GradientTape() as tape:
            h = tf.reshape(tf.tanh(x @ weights[0]) * frozen, [-1, 6])
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, h @ weights[1])
            loss = tf.reduce_mean(losses, axis=0)
        for w, g in zip(weights, tape.gradient(loss, weights)):
            w.assign_sub(RATE * g)
        return loss

    train = tf.function(train) if traced else train
    with tf.device("/GPU:0" if _is_gpu(place) else "/CPU:0"):
        yield Trainer(lambda: train(tf.constant(X), tf.constant(LABELS)).numpy().item())


_USUAL = ["SGD", "Momentum", "Adagrad", "RMSProp", "Adam"]
# Each trainer, with the optimizers of its dialect.
TRAINERS = {
    "core_program": (core_program, _USUAL),
    "core_eager": (core_eager, _USUAL),
    "fluid_static": (fluid_static, _USUAL),
    "fluid_dygraph": (fluid_dygraph, _USUAL),
    "paddle_v2": (paddle_v2, ["Momentum", "AdaGrad", "RMSProp", "Adam"]),
    "mindspore_graph": (partial(_mindspore, "GRAPH_MODE"), [*_USUAL, "AdamWeightDecay"]),
    "mindspore_pynative": (partial(_mindspore, "PYNATIVE_MODE"), [*_USUAL, "AdamWeightDecay"]),
    "tensorflow_eager": (partial(_tensorflow, False), ["assign_sub"]),
    "tensorflow_traced": (partial(_tensorflow, True), ["assign_sub"]),
}


def trainer(name, place, optimizer):
    flow.reset()
    flow.enable()
    return TRAINERS[name][0](place, optimizer)
