import pickle

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects.paddle import fluid

layers = fluid.layers
FEED = {"x": np.float32([[1], [2]]), "y": np.float32([[2], [4]])}


def line_fit(rate=0.1, place=None):
    prediction = layers.fc(fluid.data("x", [None, 1]), 1, param_attr=fluid.initializer.Constant(0))
    loss = layers.mean(layers.square_error_cost(prediction, fluid.data("y", [None, 1])))
    updates, _ = fluid.optimizer.SGD(rate).minimize(loss)
    exe = fluid.Executor(place)
    exe.run(fluid.default_startup_program())
    return exe, prediction, loss, updates


def test_it_trains_on_every_place(place):
    exe, _, loss, _ = line_fit(place=place)
    losses = [float(exe.run(feed=FEED, fetch_list=[loss])[0]) for _ in range(2)]
    assert losses == pytest.approx([10, 1.06])


def test_a_result_converts_like_an_old_array_and_is_otherwise_plain():
    exe, prediction, loss, _ = line_fit()
    rows, cost = exe.run(feed=FEED, fetch_list=[prediction, loss])
    assert "%d %.1f %.1f" % (rows[0], cost, cost / 4) == "0 10.0 2.5"  # noqa: UP031
    assert repr(cost) == "array([10.], dtype=float32)"
    assert type(rows.mean()) is np.float32
    assert type(pickle.loads(pickle.dumps(cost))) is np.ndarray
    with pytest.raises(TypeError):
        float(rows)


def test_changing_a_fetched_parameter_leaves_the_stored_one_alone():
    exe, *_ = line_fit(rate=0.0)
    exe.run(feed=FEED, fetch_list=["fc_0.w_0"])[0][:] = 9
    assert exe.run(feed=FEED, fetch_list=["fc_0.w_0"]) == [0]


def test_pruning_needs_no_labels_and_trains_only_if_asked():
    exe, prediction, loss, updates = line_fit()
    assert exe.run(feed={"x": FEED["x"]}, fetch_list=[prediction], use_prune=True)[0].sum() == 0
    losses = [exe.run(feed=FEED, fetch_list=[loss, updates], use_prune=True)[0] for _ in range(2)]
    assert np.concatenate(losses) == pytest.approx([10, 1.06])


def test_a_test_clone_does_not_move_the_schedule():
    rate = layers.piecewise_decay([1], [0.5, 0.25])
    exe, *_ = line_fit(rate)
    exe.run(fluid.default_main_program().clone(for_test=True), FEED)
    assert [exe.run(feed=FEED, fetch_list=rate)[0].item() for _ in range(2)] == [0.5, 0.25]


def test_recording_and_live_see_fluids_operators():
    exe, *_ = line_fit()
    with flow.record() as recording, flow.live() as run:
        exe.run(feed=FEED)
    ops = fluid.default_main_program().global_block().ops
    assert [event.op for event in recording.events] == [op.type for op in ops]
    assert {event.filename for event in recording.events} == {__file__}
    assert recording.events[-1].formula == "fc_0.w_0 = fc_0.w_0 − learning_rate_0 · fc_0.w_0@GRAD"
    assert run.losses == [10]


def test_reset_gives_fresh_programs_scope_and_names():
    line_fit()
    flow.reset()
    assert fluid.default_main_program().global_block().ops == []
    assert fluid.global_scope().find_var("fc_0.w_0") is None
    assert layers.fc(fluid.data("x", [None, 5]), 1).name == "fc_0.tmp_1"


@pytest.mark.parametrize(("fed", "fix"), [((8, 4, 4, 1), "transpose"), ((8, 1, 4, 5), "as None")])
def test_a_feed_is_told_when_only_the_order_of_its_axes_is_wrong(fed, fix):
    fluid.data("picture", [None, 1, 4, 4]) * 2
    with pytest.raises(flow.TeachflowError, match=fix):
        fluid.Executor().run(feed={"picture": np.zeros(fed, "float32")})


def test_a_python_name_in_the_fetch_list_is_explained():
    with pytest.raises(flow.TeachflowError, match="without quotes"):
        fluid.Executor().run(fetch_list=["cups"])
