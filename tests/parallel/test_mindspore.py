"""MindSpore's data parallel mode, in a real job of two."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import nn
from tests.parallel.jobs import mindspore_job as trials
from tests.support.launching import results


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return results(tmp_path_factory.mktemp("mindspore"), trials.__file__, ranks=2)


def test_the_context_knows_the_job(job):
    assert job["context"] == [[0, 2], [1, 2]]


@pytest.mark.parametrize(
    "way",
    [
        *("model", "model_in_graph_mode", "shuffled", "summed", "cell", "cell_in_graph_mode"),
        *("own_reducer", "own_reducer_in_graph_mode"),
        *("broadcast", "broadcast_in_graph_mode", "broadcast_by_a_model"),
    ],
)
def test_two_ranks_on_half_batches_end_with_the_weights_of_one_on_whole_batches(job, way):
    net = trials.network()
    untrained = trials.weights(net)
    trials.model_of(net).train(3, trials.shard(shuffle=way == "shuffled"))
    assert np.abs(trials.weights(net) - untrained).max() > 0.1
    assert_array_equal(*job[way])
    assert_allclose(job[way][0], trials.weights(net), atol=1e-5)


def test_nothing_is_shared_unless_the_context_asks(job):
    assert not np.allclose(*job["stand_alone"], atol=0.01)


def test_a_step_from_different_weights_is_refused_on_every_rank(job):
    assert ["parameter_broadcast=True" in message for message in job["no_broadcast"]] == [True] * 2


@pytest.mark.parametrize(
    ("mistake", "fix"),
    [("no_mode", "DATA_PARALLEL"), ("no_shards", "num_shards")],
)
def test_a_job_that_would_go_wrong_silently_warns_once(job, mistake, fix):
    [warning], from_rank_1 = job[mistake]
    assert fix in warning
    assert [from_rank_1, *job["no_mistake"]] == [[], [], []]


def test_a_layerwise_parallel_parameter_is_neither_broadcast_nor_reduced(job):
    """They start at 0 and 10, with gradients 1 and 3."""
    crossing = ["Broadcast", "AllReduce"]
    assert [(shared, own) for shared, own, _ in job["layerwise"]] == [(-2, -1), (-2, 7)]
    assert [list(dict.fromkeys(ops)) for *_, ops in job["layerwise"]] == [crossing, crossing]


def test_an_epoch_ends_with_the_shortest_shard_and_the_next_starts_afresh(job):
    labels, weights = zip(*job["unequal"])
    assert labels == ([0, 1, 0, 1], [0, 1, 0, 1])
    assert_array_equal(*weights)


def test_when_a_callback_stops_one_rank_it_stops_both(job):
    assert [labels for labels, _ in job["stopped"]] == [[0, 1], [0, 1]]


def test_ranks_save_to_different_files_and_read_their_own_back(job):
    (files, first), (_, second) = job["saving"]
    assert files == [
        *("card.rank1.svg", "card.svg", "checkpoints/rank1/run-1_2.ckpt"),
        *("checkpoints/run-1_2.ckpt", "net.ckpt", "net.rank1.ckpt"),
        *("program.flow", "program.rank1.flow", "rank_0.ckpt", "rank_1.ckpt"),
    ]
    assert (first, second) == (0, 10)


@pytest.mark.parametrize("mode", ["AUTO_PARALLEL", "SEMI_AUTO_PARALLEL", "HYBRID_PARALLEL"])
def test_a_mode_that_splits_a_model_is_refused_by_name_and_changes_nothing(mode):
    with pytest.raises(ValueError, match=f"^{mode} splits a model"):
        ms.set_auto_parallel_context(
            gradients_mean=True, parallel_mode=getattr(ms.ParallelMode, mode)
        )
    assert ms.get_auto_parallel_context("gradients_mean") is False


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ms.set_auto_parallel_context(parallel_mode="data"), "not 'data'"),
        (lambda: ms.set_auto_parallel_context(gradient_mean=True), "mean 'gradients_mean'"),
        (lambda: ms.set_auto_parallel_context(gradients_mean="yes"), "such as False"),
        (lambda: ms.set_auto_parallel_context(device_num=8), "in this job it is 1"),
        (lambda: ms.communication.init("gloo"), "no backend 'gloo'"),
        (lambda: nn.DistributedGradReducer([], degree=0), "degree"),
        (lambda: nn.DistributedGradReducer(nn.Dense(1, 1).trainable_params())(()), "of 2 grad"),
    ],
)
def test_bad_arguments_are_refused(mistake, message):
    with pytest.raises(flow.TeachflowError, match=message):
        mistake()


def test_reset_returns_to_stand_alone():
    trials.together()
    flow.reset()
    assert ms.context.get_auto_parallel_context("parallel_mode") == "stand_alone"
