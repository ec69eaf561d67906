import math

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops, schedules
from teachflow.training.optimizers import SGD
from tests.support.refusals import refused


def eagerly(step):
    return step


def in_a_program(step):
    with flow.Program() as program:
        step()
    return lambda: flow.Executor().run(program)


@pytest.fixture(params=[eagerly, in_a_program])
def built(request):
    return request.param


def test_the_rate_may_be_set_at_any_time(built):
    w, sgd = flow.Parameter(np.float64(0)), SGD(0.1)
    step, moves = built(lambda: sgd.minimize(-w)), []
    for rate in (0.1, 0.3, lambda n: math.sqrt(n), None, 0.0):
        if rate is not None:
            sgd.learning_rate = rate
        before, announced = w.item(), sgd.learning_rate
        step()
        moves.append(w.item() - before)
        assert moves[-1] == pytest.approx(announced)
    assert moves == pytest.approx([0.1, 0.3, 2**0.5, 3**0.5, 0], 1e-12) and sgd.steps == 5


def test_groups_have_their_own_rate_and_decay(built):
    a, b, c = (flow.Parameter(1.0) for _ in range(3))
    groups = [{"parameters": [b], "learning_rate": 0.5}, {"parameters": [c], "weight_decay": 0}]
    sgd = SGD(0.1, weight_decay=0.2, groups=groups)
    built(lambda: sgd.minimize(a + b + c))()
    assert [a.item(), b.item(), c.item()] == pytest.approx([0.88, 0.4, 0.9])


def test_clipping_takes_all_gradients_together(built):
    a, b = flow.Parameter(0.0), flow.Parameter(0.0)
    built(lambda: SGD(1.0, clip_norm=1.0).minimize(3 * a + 4 * b))()
    assert [a.item(), b.item()] == pytest.approx([-0.6, -0.8])


def test_a_failed_run_is_no_step():
    w, sgd = flow.Parameter([0.0]), SGD(lambda n: n + 1)
    with flow.Program() as program:
        sgd.minimize(ops.take(w, flow.input("i", [], "int64")))
    with refused("5"):
        flow.Executor().run(program, {"i": 5})
    flow.Executor().run(program, {"i": 0})
    assert (w.item(), sgd.steps) == (-1, 1)


def test_what_a_program_cannot_do_with_a_schedule_is_refused(tmp_path):
    w, sgd = flow.Parameter(0.0), SGD(schedules.cosine(0.1, 10))
    with flow.Program() as program:
        sgd.minimize(w * w)
        sgd.minimize(w * w)
    with refused("steps twice"):
        flow.Executor().run(program)
    with refused("schedule", "save_checkpoint"):
        flow.save(program, tmp_path / "a.flow")


def test_a_tensor_that_a_program_reads_as_its_rate_is_not_exchanged():
    sgd = SGD(flow.Parameter(0.1, trainable=False))
    in_a_program(lambda: sgd.minimize(flow.Parameter(1.0) * 2))
    with refused("Assign to that tensor"):
        sgd.learning_rate = 0.2


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        (schedules.exponential(8, 0.25, 2), [8, 4, 2, 1, 0.5]),
        (schedules.step_decay(8, 0.5, 2), [8, 8, 4, 4, 2]),
        (schedules.linear(8, 3, final=2), [8, 6, 4, 2, 2]),
        (schedules.cosine(8, 3), [8, 6, 2, 0, 0]),
        (schedules.warmup(schedules.linear(8, 2), 2), [4, 8, 8, 4, 0]),
        (schedules.warmup(8, 4), [2, 4, 6, 8, 8]),
    ],
)
def test_schedules(schedule, rates):
    assert list(map(schedule, range(5))) == pytest.approx(rates)


def test_gradients_and_apply_make_a_step(built):
    w, unused = flow.Parameter([1.0, 2.0]), flow.Parameter(5.0)

    def step():
        with flow.no_grad():
            target = w * 2
        slopes = flow.gradients(ops.sum(w * target), [w, unused])
        SGD(0.25).apply(slopes, [w, unused])

    built(step)()
    assert w.numpy().tolist() == [0.5, 1] and unused.item() == 5


def test_gradients_reach_results_and_can_be_differentiated_again():
    w = flow.Parameter(3.0)
    hidden = w * w
    for_hidden, for_w = flow.gradients(hidden * hidden, [hidden, w])
    assert (for_hidden.item(), for_w.item()) == (18, 108)
    assert flow.gradients(for_w, [w])[0].item() == 108


def test_gradients_refuses_what_would_be_a_wrong_zero():
    w, x = flow.Parameter(3.0), flow.Tensor(1.0)
    with refused("grad(f)(x)"):
        flow.gradients(w * (x * 2), [x])
    with flow.no_grad():
        loss = w * w
    with refused("no_grad"):
        flow.gradients(loss, [w])


def test_value_and_grad():
    value, (for_x, for_y) = flow.value_and_grad(lambda x, y: x * y**2, (0, 1))(2.0, 3.0)
    assert (value.item(), for_x.item(), for_y.item()) == (18, 9, 12)
