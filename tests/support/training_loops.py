"""A small network in each dialect and mode. Each function returns `train(steps)`."""

from functools import partial

import numpy as np

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.mindspore import nn
from teachflow.dialects.paddle import fluid, v2
from teachflow.dialects.paddle.fluid import layers

X = np.linspace(-1, 1, 32, dtype="float32").reshape(8, 4)
Y = X.sum(axis=1, keepdims=True)


def repeating(step):
    def train(steps):
        for _ in range(steps):
            step()

    return train


def core_loss(x, w):
    return flow.ops.mean((flow.ops.tanh(x @ w) - Y) ** 2)


def core_program():
    with flow.Program() as program:
        loss = core_loss(flow.input("x", [None, 4]), flow.Parameter([[0.0]] * 4))
        flow.optimizers.Adam().minimize(loss)
    return repeating(lambda: flow.Executor().run(program, {"x": X}, [loss]))


def core_eager():
    w, optimizer = flow.Parameter([[0.0]] * 4), flow.optimizers.Adam()
    return repeating(lambda: optimizer.minimize(core_loss(X, w)))


def core_grad():
    w, slope = flow.Parameter([[0.0]] * 4), flow.grad(core_loss, 1)
    return repeating(lambda: w.assign(w - 0.01 * slope(X, w)))


def core_predicting():
    w = flow.Parameter([[0.0]] * 4)
    return repeating(lambda: core_loss(X, w))


def fluid_program():
    x, y = fluid.data("x", [None, 4]), fluid.data("y", [None, 1])
    loss = layers.mean(layers.square_error_cost(layers.fc(x, 1, act="tanh"), y))
    fluid.optimizer.Adam().minimize(loss)
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    return repeating(lambda: exe.run(feed={"x": X, "y": Y}, fetch_list=[loss]))


def fluid_dygraph():
    with fluid.dygraph.guard():
        layer = fluid.dygraph.Linear(4, 1, act="tanh")
        optimizer = fluid.optimizer.Adam(parameter_list=layer.parameters())

    def train(steps):
        with fluid.dygraph.guard():
            for _ in range(steps):
                x, y = map(fluid.dygraph.to_variable, (X, Y))
                loss = layers.mean(layers.square_error_cost(layer(x), y))
                loss.backward()
                optimizer.minimize(loss)
                layer.clear_gradients()

    return train


def paddle_v2():
    x = v2.layer.data("x", v2.data_type.dense_vector(4))
    y = v2.layer.data("y", v2.data_type.dense_vector(1))
    cost = v2.layer.square_error_cost(v2.layer.fc(x, 1), y)
    trainer = v2.trainer.SGD(cost, v2.parameters.create(cost), v2.optimizer.Adam())
    return lambda steps: trainer.train(lambda: (list(zip(X, Y)) for _ in range(steps)))


def mindspore(mode):
    ms.set_context(mode=mode)
    net = nn.Dense(4, 1, activation="tanh")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params()))
    return repeating(lambda: step(ms.Tensor(X), ms.Tensor(Y)))


def mindspore_model():
    net = nn.Dense(4, 1, activation="tanh")
    model = ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params()))
    data = ms.dataset.NumpySlicesDataset((X, Y), ["x", "y"]).batch(len(X))
    return lambda steps: model.train(steps, data)


def tensorflow(compiled):
    w = tf.Variable([[0.0]] * 4)

    def step(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(tf.tanh(tf.matmul(x, w)) - Y))
        w.assign_sub(0.01 * tape.gradient(loss, w))

    step = tf.function(step) if compiled else step
    return repeating(lambda: step(tf.constant(X)))


LOOPS = {
    "core, Program": core_program,
    "core, eager": core_eager,
    "core, grad": core_grad,
    "core, predicting": core_predicting,
    "Fluid, Program": fluid_program,
    "Fluid, dygraph": fluid_dygraph,
    "Paddle v2": paddle_v2,
    "MindSpore, graph mode": partial(mindspore, ms.GRAPH_MODE),
    "MindSpore, PyNative": partial(mindspore, ms.PYNATIVE_MODE),
    "MindSpore, Model": mindspore_model,
    "TensorFlow, eager": partial(tensorflow, compiled=False),
    "TensorFlow, function": partial(tensorflow, compiled=True),
}
