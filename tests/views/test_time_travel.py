import gc
import weakref
from contextlib import nullcontext

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.watch import attached
from teachflow.watching import keeping
from teachflow.watching.hindsight import layer_values
from teachflow.watching.layers import Layers
from teachflow_widgets import travel
from tests.support.spiking import train
from tests.views.trainers import B1, TRAINERS, W1, XS


def kept(*arguments, **options):
    with flow.live(keep_steps=True) as run:
        train(*arguments, **options)
    return run


def stops(run):
    return {stop["step"]: stop for stop in flow.show(run).drawing.data["stops"]}


def loss_of(recording):
    seed = next(e for e in recording.events if e.step.nodes[0].op.name == "seed_gradient")
    return seed.arrays[seed.step.nodes[0].inputs[0]].item()


@pytest.mark.parametrize("name", TRAINERS)
def test_each_kept_step_is_that_step_whole_and_no_result_changes(name):
    def weights(watcher):
        flow.reset()
        with TRAINERS[name]() as model, watcher:
            for _ in range(5):
                model.train(1)
                model.test()
            return model.weights()

    run = flow.live(keep_steps=True)
    for watched, plain in zip(weights(run), weights(nullcontext())):
        np.testing.assert_array_equal(watched, plain)
    assert run.kept_steps == [1, 2, 3, 4, 5]
    assert [loss_of(run.recording(step)) for step in run.kept_steps] == run.losses
    listed = [[event.op for event in run.recording(step).events] for step in (2, 3, 4)]
    assert listed[0] == listed[1] == listed[2]
    assert run.recording(3).events[-1].phase == "update"

    first, second = layer_values(run.recording(1).events, Layers()).values()
    np.testing.assert_allclose(first.activations, np.maximum(XS @ W1 + B1, 0), atol=1e-6)
    assert sorted(first.weights.flat) == sorted(W1.flat)
    assert first.gradients.shape == first.weights.shape and second.activations.shape == (8, 1)


def test_a_bounded_number_is_kept_with_the_spike_and_both_ends(capsys):
    run = kept(200, bad=77)
    assert len(run.kept_steps) == keeping.MOST_KEPT
    assert {1, 75, 76, 77, 78, 79, 200} <= set(run.kept_steps)
    assert max(np.diff(run.kept_steps)) <= 16
    assert "Kept 24 of 200 steps: 1, 9," in capsys.readouterr().err
    assert loss_of(run.recording(77)) == max(run.losses)
    with pytest.raises(flow.TeachflowError, match=r"(?s)Step 70 was not kept.*75–79"):
        run.recording(70)


def test_when_memory_is_short_the_spike_is_the_last_to_go(monkeypatch):
    one_step = kept(1).recording(1).weight
    monkeypatch.setattr(keeping, "MOST_BYTES", 3.5 * one_step)
    run = kept()
    assert len(run.kept_steps) == 3 and 37 in run.kept_steps


def test_a_dropped_step_is_freed():
    w, results = flow.Parameter(1.0), []
    with flow.live(keep_steps=True) as run:
        for _ in range(100):
            loss = w * w
            results.append(weakref.ref(loss))
            flow.optimizers.SGD(0.01).minimize(loss)
    gc.collect()
    alive = [step for step, result in enumerate(results, 1) if result() is not None]
    assert alive == run.kept_steps


def test_the_op_that_made_a_spike_is_named_and_no_other_step_is_blamed():
    run = kept(10, bad=7)
    blamed = {step: stop for step, stop in stops(run).items() if stop["story"]}
    assert list(blamed) == [7] and blamed[7]["landmark"] == "Spike"
    assert blamed[7]["story"].startswith("divide, on line 17, is the first op with a spike")
    assert run.recording(7).events[blamed[7]["culprit"]].op == "divide"


def test_the_first_nan_is_kept_and_its_op_named():
    found = stops(kept(40, bad=7, spread=0.0))
    assert found[7]["landmark"] == "First NaN" and {5, 6} < set(found)
    assert found[7]["story"] == "divide, on line 17, is the first op to give inf."


def test_an_op_is_not_blamed_for_what_it_was_given():
    w = flow.Parameter([1.0], "w")
    with flow.live(keep_steps=True) as run:
        for step in range(1, 10):
            x = flow.Tensor([1e4 if step == 6 else 1.0], name="x")
            flow.optimizers.SGD(0.0).minimize(ops.sum((w * x) ** 2))
    assert "But x already reaches 10000, against 1" in stops(run)[6]["story"]


def test_a_spike_is_traced_to_the_batch_that_wrecked_the_weights():
    w = flow.Parameter([1.0], "w")
    with flow.live(keep_steps=True) as run:
        for step in range(1, 9):
            x = flow.Tensor([1.0]) * (1000.0 if step == 6 else 1.0)
            flow.optimizers.SGD(0.1).minimize(ops.sum((w - 1) * x + (w - 1) ** 2 + 1))
    found = stops(run)
    assert (found[6]["landmark"], found[7]["landmark"]) == ("Before it", "Spike")
    assert found[6]["story"].startswith("multiply,")
    assert found[7]["story"].endswith("an earlier update. The problem began earlier, at step 6.")


def test_a_long_test_pass_does_not_crowd_out_the_step(monkeypatch):
    monkeypatch.setattr(keeping, "STEP_OPS", 40)
    w = flow.Parameter(1.0)

    def error():
        return (w * 3 - 1) ** 2

    with flow.live(keep_steps=True) as run:
        for passes in range(30, 50):
            [error() for _ in range(passes)]
            flow.optimizers.SGD(0.01).minimize(error())
    assert [loss_of(run.recording(step)) for step in range(1, 21)] == run.losses
    assert {len(run.recording(step).events) for step in run.kept_steps} == {8}


def test_steps_that_are_too_large_are_owned_up_to(monkeypatch, capsys):
    monkeypatch.setattr(keeping, "STEP_OPS", 4)
    run = kept(3)
    assert run.kept_steps == [] and "3 did not fit" in capsys.readouterr().err
    assert "3 did not fit" in flow.show(run).drawing.svg()


def test_steps_share_a_layout_and_the_page_has_a_budget(monkeypatch):
    run = kept(8, bad=7)
    whole = flow.show(run).drawing
    assert len({stop["stepper"]["controls"] for stop in whole.data["stops"]}) == 1
    budget = sum(map(len, whole.data["parcels"])) - 1
    monkeypatch.setattr(travel, "MOST_BYTES", budget)
    drawing = flow.show(run).drawing
    opened = [stop["step"] for stop in drawing.data["stops"] if stop["stepper"]]
    assert 7 in opened and len(opened) == 7 and sum(map(len, drawing.data["parcels"])) <= budget
    assert f"room for the ops of {len(opened)} of them" in drawing.controls


def test_what_was_kept_outlasts_an_error():
    with pytest.raises(ZeroDivisionError), flow.live(keep_steps=True) as run:
        train(3)
        raise ZeroDivisionError
    assert run.kept_steps == [1, 2, 3] and attached.get() == ()


def test_bad_requests_are_refused():
    with pytest.raises(flow.TeachflowError, match="keep_steps is True or False"):
        flow.live(keep_steps=10)
    with pytest.raises(flow.TeachflowError, match=r"live\(keep_steps=True\)"):
        flow.live().recording(1)


def test_the_noise_of_small_batches_is_no_spike():
    dice, w = np.random.default_rng(0), flow.Parameter([1.0])
    with flow.live(keep_steps=True) as run:
        for _ in range(30):
            x = flow.Tensor(dice.normal(size=4), "float32")
            flow.optimizers.SGD(0.0).minimize(ops.mean((w * x) ** 2))
    assert not any(stop["story"] or stop["landmark"] for stop in stops(run).values())


def test_a_mask_is_not_blamed_even_in_a_spike():
    w = flow.Parameter([1.0, 2.0])
    with flow.live(keep_steps=True) as run:
        for step in range(1, 9):
            shares = ops.softmax(w + flow.Tensor([0.0, -np.inf if step in (3, 7) else 0.0]))
            size = ops.exp(flow.Tensor(20.0 if step == 7 else 0.0))
            flow.optimizers.SGD(0.0).minimize(ops.sum(shares * size))
    blamed = {step: stop for step, stop in stops(run).items() if stop["story"]}
    assert list(blamed) == [7] and blamed[7]["story"].startswith("exp,")
