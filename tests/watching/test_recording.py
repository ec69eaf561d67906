import numpy as np
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core.watch import observers
from teachflow.watching.losses import LossObserver
from tests.support.refusals import refused


def train(w, x):
    loss = ops.sum(w * x)
    flow.optimizers.SGD(0.5).minimize(loss)


def training_program():
    with flow.Program() as program:
        train(flow.Parameter([1.0], name="w"), flow.input("x", [1]))
    return program


def test_a_run_is_recorded_forward_backward_and_update(place):
    program = training_program()
    with flow.record() as recording:
        flow.Executor(place).run(program, {"x": [4.0]})
    first, *_, update = events = recording.events
    assert list(dict.fromkeys(e.phase for e in events)) == ["forward", "backward", "update"]
    assert (first.op, first.filename) == ("multiply", __file__)
    assert first.line == train.__code__.co_firstlineno + 1
    assert [(v.name, v.shape, v.value) for v in first.inputs] == [("w", (1,), 1), ("x", (1,), 4)]
    assert update.formula == "w = w − learning_rate · w@GRAD"
    assert (update.inputs[0].value, update.outputs[0].value) == (1, -1)


def test_eager_training_records_the_same_steps():
    program = training_program()
    with flow.record() as planned:
        flow.Executor().run(program, {"x": [4.0]})
    with flow.record() as eager:
        train(flow.Parameter([1.0]), flow.Tensor([4.0]))
    assert [(e.op, e.phase) for e in eager.events] == [(e.op, e.phase) for e in planned.events]


def test_a_recording_keeps_what_was_fed_at_the_time():
    program, x = training_program(), np.float32([0])
    with flow.record() as recording:
        for x[0] in (1, 2):
            flow.Executor().run(program, {"x": x})
    fed = [event.inputs[1].value for event in recording.events if event.op == "multiply"]
    assert_array_equal(fed, [[1], [2]])


def test_each_turn_of_a_loop_is_recorded():
    with flow.Program() as program:
        flow.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
    with flow.record() as recording:
        flow.Executor().run(program)
    turns = [(e.turns, e.outputs[0].value) for e in recording.events if e.op == "add"]
    assert turns == [((1,), 1), ((2,), 2), ((3,), 3)]


def test_a_recording_says_when_it_is_cut():
    x = flow.Tensor(np.zeros(1000))
    with flow.record(max_ops=3) as few, flow.record(max_bytes=9000) as small, flow.record() as full:
        for _ in range(5):
            x = x + 1
    assert [(len(r.events), r.cut) for r in (few, small, full)] == [(3, 1), (1, 1), (5, 0)]


def test_a_failure_ends_the_recording_and_keeps_what_ran():
    with refused(), flow.record() as recording:
        ops.exp([1.0, 2.0]) + flow.Tensor([1.0, 2.0, 3.0])
    assert [event.op for event in recording.events] == ["exp"]
    assert recording not in observers()


def test_a_loss_is_seen_for_each_backward_pass():
    program = training_program()
    with LossObserver() as observer:
        for each in (program, program.clone(for_test=True), program):
            flow.Executor().run(each, {"x": [4.0]})
    assert observer.losses == [4, -4]
