"""All of teachflow's own state reports to the journal, and comes back from it."""

import gc
import random
from types import SimpleNamespace

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.journal import Journal, undone
from teachflow.core.place import using
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow_kernels.creation import Stream


def in_a_program():
    with flow.Program() as program:
        noise = ops.dropout(ops.uniform([8]))
    return lambda: flow.Executor().run(program, {}, [noise])


def in_a_traced_loop():
    @tf.function
    def noise():
        total = 0.0
        for _ in tf.range(2):
            total += tf.random.uniform([])
        return total

    noise()
    return noise


def a_dataset():
    rows = (
        tf.data.Dataset.range(9).shuffle(9).map(lambda n: n + tf.random.uniform([], 0, 9, "int64"))
    )
    return lambda: list(rows.as_numpy_iterator())


def set_in_a_scope():
    tensor, place = fluid.global_scope().var("w").get_tensor(), fluid.CPUPlace()
    tensor.set(np.zeros(1), place)
    return lambda: tensor.set(np.array(tensor) + 1, place) or np.array(tensor)


def dygraph_input():
    fluid.enable_dygraph()
    x = fluid.dygraph.to_variable(np.ones(1, "float32"))
    x.stop_gradient = False
    (x * x).backward()

    def climb():
        x.set_value(x.numpy() + x.gradient())
        (x * x).backward()
        return x.numpy()

    return climb


def dygraph_schedule():
    fluid.enable_dygraph()
    layer = fluid.Linear(1, 1)
    rate = fluid.layers.exponential_decay(0.1, 1, 0.5)
    optimizer = fluid.optimizer.Adam(rate, parameter_list=layer.parameters())

    def step():
        loss = layer(fluid.dygraph.to_variable(np.ones((1, 1), "float32")))
        loss.backward()
        optimizer.minimize(loss)
        layer.clear_gradients()
        return [layer.bias.numpy().item(), optimizer.current_step_lr()]

    return step


def cell_mode():
    cell = ms.nn.Dropout(p=0.5)
    return lambda: cell.set_train(not cell.training).training


def layer_mode():
    fluid.enable_dygraph()
    layer, x = fluid.Linear(1, 1), fluid.dygraph.to_variable(np.ones((1, 1), "float32"))

    def switch():
        before = [
            layer.training,
            layer(x).stop_gradient,
            fluid.layers.dropout(x, 1.0).numpy().item(),
        ]
        layer.eval()
        return before

    return switch


CHANGES = [
    lambda: lambda: ops.normal([3]),
    lambda: lambda: ops.dropout(np.ones(40)),
    lambda: lambda: [random.random(), np.random.rand()],
    lambda: lambda: tf.random.normal([3]),
    lambda: lambda: tf.random.normal([3], seed=2),
    lambda: lambda: ms.nn.Dense(2, 2).weight.asnumpy(),
    lambda: lambda: flow.Parameter(0.0).name,
    lambda: fluid.enable_dygraph() or (lambda: fluid.Linear(1, 1).weight.name),
    in_a_program,
    in_a_traced_loop,
    a_dataset,
    set_in_a_scope,
    dygraph_input,
    dygraph_schedule,
    cell_mode,
    layer_mode,
]


@pytest.mark.parametrize("make", CHANGES)
def test_what_was_undone_happens_again(make):
    act = make()
    seen = []
    for _ in range(2):
        with undone():
            ahead = np.asarray(act())
        seen.append(np.asarray(act()))
        assert np.array_equal(ahead, seen[-1])
    flow.reset()
    assert not np.array_equal(*seen)


@pytest.mark.parametrize("make", CHANGES)
def test_a_series_of_a_live_run_changes_nothing(make):
    act, w = make(), flow.Parameter(1.0)
    with undone():
        expected = np.asarray(act())
    with flow.live({"looked": lambda: [act(), 0][1]}) as run:
        flow.optimizers.SGD().minimize(w * w)
    found = np.asarray(act())
    flow.reset()
    assert run.series["looked"] and np.array_equal(found, expected)


def test_random_numbers_come_again_on_every_device(place):
    with using(place):
        ops.normal([3])
        with undone():
            ahead = ops.normal([3]).numpy()
        assert np.array_equal(ops.normal([3]).numpy(), ahead)


def test_a_stream_with_no_seed_or_with_its_state_in_an_array_goes_back():
    class LikeCupy:
        class random:
            def default_rng(seed):
                return SimpleNamespace(bit_generator=SimpleNamespace(state=id, _state=np.zeros(2)))

    stream = Stream()
    bits, state = stream.generator(LikeCupy).bit_generator, stream.state
    bits._state += 1
    first = stream.generator(np).random()
    stream.state = state
    assert (bits._state.tolist(), stream.generator(np).random()) == ([0, 0], first)


def test_a_journal_inside_another_is_undone_with_it():
    w = flow.Parameter(1.0)
    with Journal() as inner:
        w.assign(2.0)
    with Journal() as outer:
        inner.undo()
    assert w.item() == 1
    outer.undo()
    assert w.item() == 2


def test_what_was_made_inside_goes_back_to_its_first_value():
    with undone():
        w = flow.Parameter(1.0)
        w.assign(2.0)
    assert w.item() == 1


def test_a_loss_from_before_can_still_be_minimized():
    w = flow.Parameter(1.0)
    loss = w * w
    with undone():
        w.assign(2.0)
    flow.optimizers.SGD(0.25).minimize(loss)
    assert w.item() == 0.5


def test_a_journal_does_not_grow_with_each_steps_temporaries():
    w = flow.Parameter(1.0)
    with Journal() as journal:
        for _ in range(50):
            flow.optimizers.Adam().minimize(w * float(tf.random.normal([])))
    gc.collect()
    assert len(journal.entries) < 5


def test_a_name_in_a_fluid_program_is_never_given_out_twice():
    x = fluid.data("x", [None, 1])
    with undone():
        first = fluid.layers.fc(x, 1)
    assert fluid.layers.fc(x, 1).name != first.name
