"""Wherever an interrupt falls, it leaves a whole training step or none."""

import inspect
import itertools
import sys
from contextlib import suppress
from contextvars import copy_context

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid


def core_eager():
    a, b, momentum = flow.Parameter(0.0), flow.Parameter(0.0), flow.optimizers.Momentum(1.0, 0.5)
    return lambda: momentum.minimize(a + b), lambda: [a.item(), b.item()]


def core_program():
    step, read = core_eager()
    with flow.Program() as program:
        step()
    return lambda: flow.Executor().run(program), read


def fluid_static():
    a, b = (fluid.layers.create_parameter([1], "float32", is_bias=True) for _ in "ab")
    fluid.optimizer.Momentum(1.0, 0.5).minimize(a + b)
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    held = [fluid.global_scope().find_var(p.name).get_tensor() for p in (a, b)]
    return exe.run, lambda: [np.array(tensor).item() for tensor in held]


def fluid_dygraph():
    fluid.enable_dygraph()
    layer = fluid.Linear(1, 1, param_attr=fluid.initializer.Constant(0.0))
    momentum = fluid.optimizer.Momentum(1.0, 0.5, parameter_list=layer.parameters())
    loss = layer(fluid.dygraph.to_variable(np.ones((1, 1), "float32")))
    loss.backward()
    return lambda: momentum.minimize(loss), lambda: [p.numpy().item() for p in layer.parameters()]


def mindspore_optimizer():
    weights = [ms.Parameter(ms.Tensor([0.0]), name) for name in "ab"]
    momentum, one = ms.nn.Momentum(weights, 1.0, 0.5), ms.Tensor([1.0])
    return lambda: momentum((one, one)), lambda: [w.item() for w in weights]


def tensorflow_function():
    a, b = tf.Variable(0.0), tf.Variable(0.0)
    return tf.function(lambda: [a.assign_sub(1.0), b.assign_sub(1.0)]), lambda: [float(a), float(b)]


def is_generator(frame):
    return frame.f_code.co_flags & inspect.CO_GENERATOR  # closing one swallows the interrupt


def interrupted_at(call_number, step):
    """Whether the step got as far as that many calls of functions. Python takes signals there."""
    calls = itertools.count()

    def interrupt(frame, event, argument):
        if event == "call" and not is_generator(frame) and next(calls) == call_number:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        sys.setprofile(interrupt)
        try:
            step()
        finally:
            sys.setprofile(None)
        return False
    return True


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # in a __del__
@pytest.mark.parametrize(
    "trainer",
    [
        core_eager,
        core_program,
        fluid_static,
        fluid_dygraph,
        mindspore_optimizer,
        tensorflow_function,
    ],
)
def test_two_weights_that_move_alike_stay_equal(trainer):
    step, read = trainer()
    step()
    for call_number in itertools.count():
        was_interrupted = copy_context().run(interrupted_at, call_number, step)
        a, b = read()
        assert a == b < 0
        if not was_interrupted:
            break
    assert call_number > 10
