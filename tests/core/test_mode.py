"""What one thread or task has open changes nothing for another."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.history import tracking
from teachflow.core.place import current_place, using
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from tests.support.places import StrictPlace


def in_a_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def one_step():
    w = flow.Parameter([1.0])
    flow.optimizers.SGD(0.25).minimize(ops.sum(w * w))
    return w.item()


@pytest.mark.parametrize("opened", [flow.Program, lambda: tracking(False), tf.GradientTape])
def test_a_thread_trains_whatever_is_open_in_another(opened):
    with opened():
        assert in_a_thread(one_step) == 0.5


def test_a_task_trains_while_another_builds_a_program():
    async def build():
        with flow.Program() as program:
            await asyncio.sleep(0)
            flow.input("x", [1]) * 2
        return len(program.nodes)

    async def train():
        return one_step()

    async def both():
        return await asyncio.gather(build(), train())

    assert in_a_thread(lambda: asyncio.run(both())) == [1, 0.5]


def test_a_place_is_chosen_for_one_thread():
    with using(StrictPlace()):
        assert in_a_thread(current_place) == flow.CPUPlace()


def test_a_recording_and_a_tape_hold_only_their_own_thread():
    w = tf.Variable(3.0)
    with flow.record() as recording, tf.GradientTape() as tape:
        y = in_a_thread(lambda: w * w)
    assert recording.events == [] and tape.gradient(y, w) is None


def test_fluids_guards_hold_for_one_thread():
    def defaults():
        return fluid.default_main_program(), fluid.global_scope(), fluid.in_dygraph_mode()

    outside = defaults()
    program, scope = fluid.Program(), fluid.Scope()
    with fluid.program_guard(program), fluid.scope_guard(scope), fluid.dygraph.guard():
        assert in_a_thread(defaults) == outside


def test_enable_dygraph_holds_for_every_thread():
    fluid.enable_dygraph()
    assert in_a_thread(lambda: (fluid.dygraph.to_variable(np.ones(1)) * 2).numpy()) == 2
    fluid.disable_dygraph()
    assert not fluid.in_dygraph_mode()
