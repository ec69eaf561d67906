"""`all_reduce`, `broadcast` and `minimize(all_ranks=True)`, in a real job of three."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from tests.parallel.jobs import core
from tests.support.launching import results


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return results(tmp_path_factory.mktemp("core"), core.__file__, ranks=3)


def test_each_process_knows_who_it_is(job):
    assert job["who"] == [(0, 3), (1, 3), (2, 3)]


def test_a_step_from_different_weights_is_refused_until_they_agree(job):
    for rank, (eager, static, before, after) in enumerate(job["started_apart"]):
        assert "teachflow.seed(0)" in eager and "teachflow.seed(0)" in static
        assert (before, after) == (rank, pytest.approx(0.8))


def test_fit_on_three_ranks_is_fit_on_all_their_data(job):
    weights, scores, steps, lines = core.fitted(rank=0, size=1)
    assert steps == 5 and list(scores) == ["loss", "mae", "val_loss", "val_mae"]
    for rank, (own, own_scores, own_steps, own_lines) in enumerate(job["fitted"]):
        assert_array_equal(own, job["fitted"][0][0])
        assert_allclose(own, weights, atol=1e-5)
        assert_allclose(list(own_scores.values()), list(scores.values()), rtol=1e-5)
        assert (own_steps, len(own_lines)) == (5, 0 if rank else len(lines))


def test_every_rank_gets_the_reduction(job):
    for found in job["reduced"]:
        listed = {op: array.tolist() for op, array in found.items()}
        assert listed == {"sum": [3, 24], "mean": [1, 8], "max": [2, 10], "min": [0, 6]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("half", np.float16([1, 8])),
        ("scalar", np.float32(3)),
        ("empty", np.zeros((0, 2), "float32")),
        ("transposed", np.arange(6).reshape(2, 3).T * 6),
        ("sent transposed", np.arange(6).reshape(2, 3).T * 2),
        ("bool", np.True_),
        ("on a device", np.float32([3, 24])),
        ("untouched", np.arange(6).reshape(2, 3)),
    ],
)
def test_awkward_arrays_cross_whole(job, name, expected):
    for found in job["awkward"]:
        assert_array_equal(found[name], expected, strict=True)


def test_gradients_are_those_of_all_ranks_losses_added_up(job):
    """Rank r weighs its result by r + 1, so 6 comes back in all."""
    found = {op: [each[op].tolist() for each in job["gradients"]] for op in job["gradients"][0]}
    assert found == {
        "sum": [[6, 6]] * 3,
        "mean": [[2, 2]] * 3,
        "max": [[0, 6], [0, 0], [6, 0]],
        "broadcast": [[0, 0], [6, 6], [0, 0]],
    }


@pytest.mark.parametrize("way", ["eager", "program"])
def test_three_thirds_of_a_batch_train_as_the_whole_does(job, way):
    alone = core.fit(in_a_program=False)
    assert np.abs(alone).min() > 0.1
    for weights in job[way]:
        assert_array_equal(weights, job[way][0])
        assert_allclose(weights, alone, atol=1e-5)


def test_one_rank_alone_can_trace_a_jitted_step_again(job):
    assert all(jitted == eager == job["jitted"][0][1] for jitted, eager in job["jitted"])


def test_the_stepper_shows_each_ranks_gradient_becoming_the_mean(job):
    for rank, (averaging, update) in enumerate(job["recorded"]):
        assert averaging == ("all_reduce", "backward", rank, 1)
        assert update[:2] == ("sgd", "update")


def test_ranks_that_disagree_are_all_told_and_can_go_on(job):
    assert all(all(found.values()) and found["afterwards"] == 3 for found in job["refused"])
    first = job["refused"][0]
    assert "float32[2], but rank 2 to the sum of float32[3]" in first["shape"]
    assert "but rank 1 to rank 0's broadcast" in first["op"]
    assert "but rank 1 to rank 1's broadcast" in first["root"]
    assert "core.py" in first["shape"]


def test_the_graph_has_an_all_reduce_for_each_parameter():
    with flow.Program() as program:
        w, b = flow.Parameter(1.0), flow.Parameter(1.0)
        x = flow.ops.broadcast(flow.input("x", []))
        flow.optimizers.SGD(0.1).minimize(w * x + b, all_ranks=True)
    assert [node.op.name for node in program.nodes].count("all_reduce") == 2
    picture = flow.show(program).drawing.svg()
    assert "all_reduce" in picture and "broadcast" in picture


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: flow.ops.all_reduce(1.0, "average"), "not 'average'"),
        (lambda: flow.ops.all_reduce(1, "mean"), "float"),
        (lambda: flow.ops.broadcast(1.0, root=1), "from 0 to 0, not 1"),
        (lambda: flow.ops.broadcast("text"), "numbers"),
    ],
)
def test_bad_arguments_are_refused(mistake, message):
    with pytest.raises(flow.TeachflowError, match=message):
        mistake()
