"""Print how CPU time grows with ten times the work, and how memory grows over 10,000 steps.

OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.scale [time | memory]
"""

import gc
import re
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.dialects.paddle.fluid import layers
from tests.support.training_loops import LOOPS

X = np.full((4, 4), 0.1, "float32")
rng = np.random.default_rng(0)

# A workload yields the name of each phase as it finishes it. What ends in None is not timed.


def chain(x, weights, tanh):
    """Two ops for each weight."""
    for w in weights:
        x = tanh(x @ w)
    return x


def core_program(count):
    with flow.Program() as program:
        weights = [flow.Parameter(X) for _ in range(count // 2)]
        loss = ops.mean(chain(flow.input("x", [None, 4]), weights, ops.tanh))
        yield "build"
        flow.optimizers.SGD().minimize(loss)
        yield "differentiate"
    for phase in ("first run", "run"):
        flow.Executor().run(program, {"x": X}, [loss])
        yield phase


def core_eager(count):
    loss = ops.mean(chain(X, [flow.Parameter(X) for _ in range(count // 2)], ops.tanh))
    yield "run"
    flow.optimizers.SGD().minimize(loss)
    yield "differentiate"


def trained_in_fluid(loss, feed):
    yield "build"
    fluid.optimizer.SGD(0.01).minimize(loss)
    yield "differentiate"
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    for phase in ("first run", "run"):
        exe.run(feed=feed, fetch_list=[loss])
        yield phase


def only_running(phases):
    return (phase if phase == "run" else None for phase in phases)


def fluid_program(count):
    x = fluid.data("x", [None, 4])
    for _ in range(count // 2):
        x = layers.fc(x, 4, act="tanh", bias_attr=False)
    yield from trained_in_fluid(layers.mean(x), {"x": X})


def fluid_dygraph(count):
    with fluid.dygraph.guard():
        x = fluid.dygraph.to_variable(X)
        dense = [fluid.dygraph.Linear(4, 4, bias_attr=False, act="tanh") for _ in range(count // 2)]
        yield "build"
        for layer in dense:
            x = layer(x)
        yield "run"
        layers.mean(x).backward()
        yield "differentiate"


def tensorflow(count, compiled):
    weights = [tf.Variable(X) for _ in range(count // 2)]

    @(tf.function if compiled else lambda function: function)
    def gradients(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(chain(x, weights, tf.tanh))
        return tape.gradient(loss, weights)

    for phase in ("first run", None, "run"):
        gradients(tf.constant(X))
        yield phase


def mindspore(count, mode):
    ms.set_context(mode=mode)
    net = ms.nn.SequentialCell(
        [ms.nn.Dense(4, 4, has_bias=False, activation="tanh") for _ in range(count // 2)]
    )
    optimizer = ms.nn.SGD(net.trainable_params())
    step = ms.nn.TrainOneStepCell(ms.nn.WithLossCell(net, ms.nn.MSELoss()), optimizer)
    yield "build"
    for phase in ("first run", None, "run"):
        step(ms.Tensor(X), ms.Tensor(X))
        yield phase


def mlp(batch):
    x = layers.fc(layers.fc(fluid.data("x", [None, 784]), 200, act="relu"), 10)
    feed = {"x": rng.random((batch, 784), "float32")}
    yield from only_running(trained_in_fluid(layers.mean(x), feed))


def lenet(batch):
    x = fluid.data("x", [None, 1, 28, 28])
    for filters in (20, 50):
        x = layers.pool2d(layers.conv2d(x, filters, 5, act="relu"), 2, "max", 2)
    feed = {"x": rng.random((batch, 1, 28, 28), "float32")}
    yield from only_running(trained_in_fluid(layers.mean(layers.fc(x, 10)), feed))


def recurrent(length, blocks):
    x = layers.fc(fluid.data("x", [None, 64], lod_level=1), blocks * 64)
    hidden = layers.dynamic_gru(x, 64) if blocks == 3 else layers.dynamic_lstm(x, 4 * 64)[0]
    words = rng.random((32 * length, 64), "float32")
    feed = {"x": fluid.create_lod_tensor(words, [[length] * 32], fluid.CPUPlace())}
    yield from only_running(trained_in_fluid(layers.mean(hidden), feed))


def fluid_tensor_array(turns):
    i, limit = (layers.fill_constant([1], "int64", n) for n in (0, turns))
    states = layers.array_write(layers.fc(fluid.data("x", [None, 4]), 4), i)
    going = layers.less_than(i, limit)
    with layers.While(going).block():
        state = layers.tanh(layers.array_read(states, i))
        layers.array_write(state, layers.increment(i), states)
        layers.less_than(i, limit, cond=going)
    loss = layers.mean(layers.array_read(states, limit))
    yield from only_running(trained_in_fluid(loss, {"x": X}))


def tensorflow_tensor_array(turns):
    w = tf.Variable(np.eye(64, dtype="float32"))

    @tf.function
    def gradient(state, count):
        with tf.GradientTape() as tape:
            states = tf.TensorArray(tf.float32, size=count)
            for i in tf.range(count):
                state = tf.tanh(state @ w)
                states = states.write(i, state)
            loss = tf.reduce_mean(states.stack())
        return tape.gradient(loss, w)

    for phase in (None, "run"):
        gradient(tf.ones((8, 64)), tf.constant(turns))
        yield phase


def sequence(length):
    return np.full((length, 8, 64), 0.01, "float32")


def by_position(x):
    return sum(ops.sum(ops.tanh(x[t])) for t in range(len(x)))


def by_column(x):
    x = x.swapaxes(0, 1)
    return sum(ops.sum(ops.tanh(x[:, t])) for t in range(x.shape[1]))


def by_iterating(x):
    return sum(ops.sum(ops.tanh(row)) for row in x)


def by_while_loop(x):
    def body(t, total, rows):
        return t + 1, total + ops.sum(ops.tanh(rows[t]) * x[t]), rows

    return flow.while_loop(lambda t, *_: t < len(x), body, [0, 0.0, x])[1]


def rows_eagerly(length, loop):
    flow.grad(loop)(sequence(length))
    yield "run"


def rows_in_a_program(length, loop):
    x = sequence(length)
    with flow.Program() as program:
        gradient = flow.grad(loop)(flow.input("x", x.shape))
    for phase in (None, "run"):
        flow.Executor().run(program, {"x": x}, [gradient])
        yield phase


def rows_under_a_tape(length, compiled):
    x = tf.Variable(sequence(length))

    @(tf.function if compiled else lambda function: function)
    def gradient():
        with tf.GradientTape() as tape:
            total = 0.0
            for t in tf.range(length):
                total += tf.reduce_sum(tf.tanh(x[t]))
        return tape.gradient(total, x)

    for phase in (None, None, "run"):
        gradient()
        yield phase


WORKLOADS = [
    ("core, Program", core_program, 1000, "ops"),
    ("core, eager", core_eager, 1000, "ops"),
    ("Fluid, Program", fluid_program, 1000, "ops"),
    ("Fluid, dygraph", fluid_dygraph, 1000, "ops"),
    ("MindSpore, graph mode", partial(mindspore, mode=ms.GRAPH_MODE), 1000, "ops"),
    ("MindSpore, PyNative", partial(mindspore, mode=ms.PYNATIVE_MODE), 1000, "ops"),
    ("TensorFlow, function", partial(tensorflow, compiled=True), 1000, "ops"),
    ("TensorFlow, eager", partial(tensorflow, compiled=False), 1000, "ops"),
    ("MLP", mlp, 128, "samples"),
    ("LeNet", lenet, 64, "samples"),
    ("GRU", partial(recurrent, blocks=3), 20, "words"),
    ("LSTM", partial(recurrent, blocks=4), 20, "words"),
    ("Fluid, While with a tensor array", fluid_tensor_array, 1000, "turns"),
    ("TensorFlow, loop with a TensorArray", tensorflow_tensor_array, 1000, "turns"),
    ("`x[t]`, eager", partial(rows_eagerly, loop=by_position), 200, "rows"),
    ("`x[:, t]`, eager", partial(rows_eagerly, loop=by_column), 200, "rows"),
    ("`for row in x`, eager", partial(rows_eagerly, loop=by_iterating), 200, "rows"),
    ("`x[t]`, unrolled in a Program", partial(rows_in_a_program, loop=by_position), 200, "rows"),
    ("`x[t]`, in a `while_loop`", partial(rows_in_a_program, loop=by_while_loop), 200, "rows"),
    ("`x[t]`, under a tape", partial(rows_under_a_tape, compiled=False), 200, "rows"),
    ("`x[t]`, in a `tf.function`", partial(rows_under_a_tape, compiled=True), 200, "rows"),
]


def seconds(workload, size):
    flow.reset()
    gc.collect()
    gc.disable()  # as timeit does: a full collection would land in one phase, by chance
    phases, start = {}, time.process_time()
    for phase in workload(size):
        phases[phase], start = time.process_time() - start, time.process_time()
    gc.enable()
    phases.pop(None, None)
    return phases


def print_times():
    print("| workload | from | growth with ten times as many |\n| --- | --- | --- |")
    for name, workload, size, unit in WORKLOADS:
        turns = [(seconds(workload, size), seconds(workload, 10 * size)) for _ in range(3)]
        small, large = ({p: min(t[p] for t in side) for p in side[0]} for side in zip(*turns))
        growth = ", ".join(f"{phase} {large[phase] / small[phase]:.1f}×" for phase in small)
        print(f"| {name} | {size:,} {unit} | {growth} |", flush=True)


def memory_held():
    """Resident kilobytes, as Linux reports them, and the blocks that Python has allocated."""
    status = Path("/proc/self/status").read_text()
    return np.array([int(re.search(r"VmRSS:\s*(\d+)", status)[1]), sys.getallocatedblocks()])


def print_memory():
    print("| gained over 10,000 steps | kB | Python's blocks |\n| --- | --- | --- |")
    for name, loop in LOOPS.items():
        flow.reset()
        train = loop()
        gc.disable()  # memory must stay flat without its help
        train(500)
        before = memory_held()
        train(10_000)
        print("| {} | {} | {} |".format(name, *memory_held() - before), flush=True)
        gc.enable()


if __name__ == "__main__":
    for part in sys.argv[1:] or ["memory", "time"]:
        {"time": print_times, "memory": print_memory}[part]()
        print()
