"""One training step for each way of writing it. Each returns its step, predict and weights."""

import numpy as np

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.mindspore import nn
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle import v2 as paddle

X = np.random.default_rng(0).normal(size=(24, 2)).astype("float32")
Y = (X[:, :1] * X[:, 1:] > 0).astype("float32")


def batch():
    rows = np.random.permutation(len(X))[:8]
    return X[rows], Y[rows]


def core_eager(rate):
    w, optimizer = flow.Parameter(ops.normal([2, 1]).numpy()), flow.optimizers.Adam(rate)

    def predict(x):
        return ops.dropout(flow.Tensor(x), 0.25) @ w

    def step():
        x, y = batch()
        optimizer.minimize(ops.mean((predict(x) - y) ** 2))

    return step, predict, lambda: [w.numpy()]


def core_program(rate):
    w, executor = flow.Parameter([[0.5], [-0.5]]), flow.Executor()
    with flow.Program() as program:
        x, y = flow.input("x", [None, 2]), flow.input("y", [None, 1])
        flow.optimizers.Momentum(rate).minimize(ops.mean((ops.dropout(x, 0.25) @ w - y) ** 2))

    def step():
        executor.run(program, dict(zip("xy", batch())))

    return step, lambda x: x @ w.numpy(), lambda: [w.numpy()]


def fluid_program(rate):
    x, y = fluid.data("x", [None, 2]), fluid.data("y", [None, 1])
    hidden = fluid.layers.batch_norm(fluid.layers.fc(x, 4))
    guess = fluid.layers.fc(fluid.layers.dropout(hidden, 0.25, seed=3), 1)
    test = fluid.default_main_program().clone(for_test=True)
    loss = fluid.layers.mean(fluid.layers.square_error_cost(guess, y))
    fluid.optimizer.Adam(rate).minimize(loss)
    executor = fluid.Executor()
    executor.run(fluid.default_startup_program())
    names = [p.name for p in test.global_block().all_parameters()]
    return (
        lambda: executor.run(feed=dict(zip("xy", batch()))),
        lambda x: executor.run(test, {"x": x}, [guess]),
        lambda: [np.array(fluid.global_scope().find_var(name).get_tensor()) for name in names],
    )


def fluid_dygraph(rate):
    fluid.enable_dygraph()
    layer = fluid.dygraph.Linear(2, 1)
    optimizer = fluid.optimizer.Adam(rate, parameter_list=layer.parameters())

    def predict(x):
        return layer(fluid.dygraph.to_variable(x))

    def step():
        x, y = batch()
        loss = fluid.layers.mean(fluid.layers.square(predict(x) - fluid.dygraph.to_variable(y)))
        loss.backward()
        optimizer.minimize(loss)
        layer.clear_gradients()

    return step, predict, lambda: [p.numpy() for p in layer.parameters()]


def paddle_v2(rate):
    paddle.init()
    x = paddle.layer.data("x", paddle.data_type.dense_vector(2))
    y = paddle.layer.data("y", paddle.data_type.dense_vector(1))
    guess = paddle.layer.fc(x, 1, act=paddle.activation.Linear())
    cost = paddle.layer.square_error_cost(guess, y)
    parameters = paddle.parameters.create(cost)
    optimizer = paddle.optimizer.Momentum(momentum=0.9, learning_rate=rate)
    trainer = paddle.trainer.SGD(cost, parameters, optimizer)
    return (
        lambda: trainer.train(lambda: [list(zip(*batch()))]),
        lambda x: paddle.infer(guess, parameters, [(row,) for row in x]),
        lambda: [parameters[name] for name in parameters.names()],
    )


def tensorflow(rate, decorate=lambda function: function):
    tf.random.set_seed(1)
    w = tf.Variable(tf.random.normal([2, 1]))

    @decorate
    def update(x, y, learning_rate):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((tf.matmul(x + tf.random.normal([8, 2]), w) - y) ** 2)
        w.assign_sub(learning_rate * tape.gradient(loss, w))

    def step(learning_rate=rate):
        update(*batch(), learning_rate)

    return step, lambda x: tf.matmul(x, w), lambda: [w.numpy()]


def tensorflow_traced(rate):
    return tensorflow(rate, tf.function)


def mindspore(rate, mode=ms.PYNATIVE_MODE):
    ms.set_context(mode=mode)
    net = nn.SequentialCell([nn.Dense(2, 4), nn.Dropout(p=0.25), nn.Dense(4, 1)])
    optimizer = nn.Adam(net.trainable_params(), rate)
    train = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer).set_train()
    return (
        lambda: train(*map(ms.Tensor, batch())),
        lambda x: net(ms.Tensor(x)),
        lambda: [p.asnumpy() for p in net.trainable_params()],
    )


def mindspore_graph(rate):
    return mindspore(rate, ms.GRAPH_MODE)


MODELS = [
    core_eager, core_program, fluid_program, fluid_dygraph, paddle_v2, tensorflow,
    tensorflow_traced, mindspore, mindspore_graph,
]  # fmt: skip
