"""Whole training runs on a GPU against the CPU, and what one step sends to and fro."""

import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.core.watch import Observer
from teachflow_kernels.arrays import Opaque, array_module
from tests.devices.trainers import TRAINERS, trainer
from tests.support.places import pretend_gpu
from tests.support.strict_arrays import counting

each_optimizer = pytest.mark.parametrize(
    ("name", "optimizer"), [(name, rule) for name, (_, rules) in TRAINERS.items() for rule in rules]
)
# Two feeds in, the loss out, and one wait: to learn that every label is the number of a class.
STEP = {"to_device": 2, "to_host": 1, "waits": 1}
STEP_OF = {"paddle_v2": STEP | {"to_host": 2}}  # v2 also fetches its classification error


class Modules(Observer):
    def __init__(self):
        self.seen = set()

    def ran(self, node, inputs, outputs):
        self.seen |= {array_module(y) for y in outputs if not isinstance(y, Opaque)}


def losses(name, place, optimizer, steps):
    with trainer(name, place, optimizer) as run:
        return [run.step() for _ in range(steps)]


@each_optimizer
def test_a_training_run_matches_the_cpu(name, optimizer, gpu):
    expected = losses(name, flow.CPUPlace(), optimizer, 20)
    assert expected[-1] < 0.9 * expected[0]
    assert_allclose(losses(name, gpu, optimizer, 20), expected, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("name", TRAINERS)
def test_every_op_of_a_step_runs_on_the_device(name, gpu):
    with trainer(name, gpu, TRAINERS[name][1][-1]) as run, Modules() as modules:
        run.step()
    assert modules.seen == {gpu.xp}


@each_optimizer
def test_a_step_copies_only_its_feeds_and_fetches(name, optimizer, monkeypatch):
    with trainer(name, pretend_gpu(monkeypatch), optimizer) as run:
        run.step()  # which brings the parameters over
        for _ in range(3):  # a tape that repeats is compiled on its second showing
            with counting() as transfers:
                run.step()
            assert transfers == STEP_OF.get(name, STEP)


@pytest.mark.parametrize("direction", [1, -1], ids=["to_cpu", "to_gpu"])
@pytest.mark.parametrize(
    "name", [name for name in TRAINERS if not name.startswith(("tensorflow", "core_eager"))]
)
def test_a_file_saved_on_one_place_resumes_on_the_other(name, direction, gpu, tmp_path):
    first, second = [gpu, flow.CPUPlace()][::direction]
    # v2's tar holds no optimizer state, and its Momentum has none to hold by default.
    optimizer, path = "Momentum" if name == "paddle_v2" else "Adam", str(tmp_path / "saved")
    with trainer(name, first, optimizer) as run:
        for _ in range(5):
            run.step()
        run.save(path)
        expected = [run.step() for _ in range(5)]
    with trainer(name, second, optimizer) as run:
        run.load(path)
        assert_allclose([run.step() for _ in range(5)], expected, rtol=1e-3)
