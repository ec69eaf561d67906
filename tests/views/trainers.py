"""One small network, trained in each dialect and mode. Each has a ReLU layer and then a linear one.

A trainer returns `train(steps)`, `weights()` and `test()`, which gives the loss without training.
"""

from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid, v2

RATE = 0.05
_random = np.random.default_rng(0)
XS, YS, W1, W2 = (
    _random.normal(size=s).astype("float32") for s in [(8, 3), (8, 1), (3, 4), (4, 1)]
)
B1 = np.float32([0.1, -0.1, 0.2, -50])  # the last unit is dead
START = {"w1": W1, "b1": B1, "w2": W2}


def trainer(step, weights, test):
    return SimpleNamespace(train=lambda n: [step() for _ in range(n)], weights=weights, test=test)


@contextmanager
def core(graph, cut=False):
    w1, b1, w2 = parameters = [flow.Parameter(value, name) for name, value in START.items()]
    optimizer = flow.optimizers.SGD(RATE)

    def loss():
        hidden = flow.ops.relu(flow.Tensor(XS) @ w1 + b1)
        return flow.ops.mean(((flow.ops.stop_gradient(hidden) if cut else hidden) @ w2 - YS) ** 2)

    with flow.Program() as program:
        flow.optimizers.SGD(RATE).minimize(loss())
    step = (lambda: flow.Executor().run(program)) if graph else lambda: optimizer.minimize(loss())
    yield trainer(step, lambda: [p.numpy() for p in parameters], loss)


def _attr(name):
    start = fluid.initializer.NumpyArrayInitializer(START[name])
    return fluid.ParamAttr(f"fc_{name[1]}.{name[0]}", start)


def _fluid_loss(hidden, second, y, cut):
    hidden.stop_gradient = cut
    return fluid.layers.mean(fluid.layers.square_error_cost(second(hidden), y))


@contextmanager
def fluid_program(cut=False):
    x, y = fluid.data("x", [None, 3]), fluid.data("y", [None, 1])
    hidden = fluid.layers.fc(x, 4, act="relu", param_attr=_attr("w1"), bias_attr=_attr("b1"))
    loss = _fluid_loss(
        hidden, lambda h: fluid.layers.fc(h, 1, param_attr=_attr("w2"), bias_attr=False), y, cut
    )
    testing = fluid.default_main_program().clone(for_test=True)
    fluid.optimizer.SGD(RATE).minimize(loss)
    exe, feed = fluid.Executor(fluid.CPUPlace()), {"x": XS, "y": YS}
    exe.run(fluid.default_startup_program())
    yield trainer(
        lambda: exe.run(feed=feed),
        lambda: exe.run(testing, feed, ["fc_1.w", "fc_1.b", "fc_2.w"]),
        lambda: exe.run(testing, feed, [loss]),
    )


@contextmanager
def dygraph(cut=False):
    with fluid.dygraph.guard():
        first = fluid.dygraph.Linear(3, 4, _attr("w1"), _attr("b1"), act="relu")
        second = fluid.dygraph.Linear(4, 1, _attr("w2"), False)
        parameters = first.parameters() + second.parameters()
        optimizer = fluid.optimizer.SGD(RATE, parameter_list=parameters)

        def loss():
            x, y = map(fluid.dygraph.to_variable, (XS, YS))
            return _fluid_loss(first(x), second, y, cut)

        def step():
            error = loss()
            error.backward()
            optimizer.minimize(error)
            optimizer.clear_gradients()

        yield trainer(step, lambda: [p.numpy() for p in parameters], loss)


@contextmanager
def paddle_v2():
    x = v2.layer.data("x", v2.data_type.dense_vector(3))
    y = v2.layer.data("y", v2.data_type.dense_vector(1))
    hidden = v2.layer.fc(x, 4, act=v2.activation.Relu())
    prediction = v2.layer.fc(hidden, 1, act=v2.activation.Linear(), bias_attr=False)
    cost = v2.layer.square_error_cost(prediction, y)
    parameters = v2.parameters.create(cost)
    for name, value in zip(parameters.names(), START.values()):
        parameters.set(name, value.reshape(parameters.get_shape(name)))
    optimizer = v2.optimizer.Momentum(momentum=0, learning_rate=RATE / len(XS))
    sgd, reader = v2.trainer.SGD(cost, parameters, optimizer), lambda: [list(zip(XS, YS))]
    yield trainer(
        lambda: sgd.train(reader, event_handler=lambda event: None),
        lambda: [parameters.get(name) for name in parameters.names()],
        lambda: sgd.test(reader).cost,
    )


@contextmanager
def tensorflow(graph, cut=False):
    w1, b1, w2 = variables = [tf.Variable(value, name=name) for name, value in START.items()]

    def loss():
        hidden = tf.nn.relu(tf.matmul(XS, w1) + b1)
        return tf.reduce_mean(((tf.stop_gradient(hidden) if cut else hidden) @ w2 - YS) ** 2)

    def step():
        with tf.GradientTape() as tape:
            error = loss()
        for variable, gradient in zip(variables, tape.gradient(error, variables)):
            if gradient is not None:
                variable.assign_sub(RATE * gradient)

    step, test = (tf.function(step), tf.function(loss)) if graph else (step, loss)
    yield trainer(step, lambda: [v.numpy() for v in variables], test)


@contextmanager
def mindspore(graph, cut=False):
    class Net(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.first = ms.nn.Dense(3, 4, ms.Tensor(W1.T), ms.Tensor(B1), activation="relu")
            self.second = ms.nn.Dense(4, 1, ms.Tensor(W2.T), has_bias=False)

        def construct(self, x):
            return self.second(ms.ops.stop_gradient(self.first(x)) if cut else self.first(x))

    ms.context.set_context(mode=ms.GRAPH_MODE if graph else ms.PYNATIVE_MODE)
    net, data = Net(), (ms.Tensor(XS), ms.Tensor(YS))
    loss = ms.nn.WithLossCell(net, ms.nn.MSELoss())
    step = ms.nn.TrainOneStepCell(loss, ms.nn.SGD(net.trainable_params(), RATE))
    yield trainer(
        lambda: step(*data),
        lambda: [p.asnumpy() for p in net.trainable_params()],
        lambda: loss(*data),
    )


TRAINERS = {
    "core eager": lambda **options: core(False, **options),
    "core Program": lambda **options: core(True, **options),
    "Fluid": fluid_program,
    "dygraph": dygraph,
    "v2": paddle_v2,
    "TensorFlow eager": lambda **options: tensorflow(False, **options),
    "tf.function": lambda **options: tensorflow(True, **options),
    "MindSpore PyNative": lambda **options: mindspore(False, **options),
    "MindSpore graph": lambda **options: mindspore(True, **options),
}
