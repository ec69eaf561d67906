import random
import subprocess
import sys

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from tests.support.refusals import refused


def draws():
    return [float(ops.uniform([])), float(ops.normal([])), random.random(), np.random.rand()]


def test_a_seed_makes_every_source_repeat():
    flow.seed(1)
    first, second = draws(), draws()
    flow.seed(1)
    assert draws() == first
    flow.seed(2)
    assert len({*first, *second, *draws()}) == 12


def test_reset_restarts_names_and_random_numbers():
    before = flow.Parameter(0.0).name, draws()
    assert flow.Parameter(0.0).name != before[0]
    flow.reset()
    assert (flow.Parameter(0.0).name, draws()) == before


@pytest.mark.parametrize("seed", [-1, 0.5, "7", 2**32])
def test_a_bad_seed_is_refused(seed):
    with refused("whole number"):
        flow.seed(seed)


def test_a_program_draws_anew_on_each_run(place):
    with flow.Program() as program:
        noise = ops.normal([10_000], mean=3, std=2)
    first, second = (flow.Executor(place).run(program, fetch_list=noise)[0] for _ in range(2))
    assert (first.mean(), first.std()) == pytest.approx((3, 2), abs=0.1)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05


def test_importing_teachflow_loads_nothing_heavier_than_numpy():
    script = (
        "import sys, traceback, numpy; before = set(sys.modules); import teachflow; "
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {"teachflow", "teachflow_kernels", "teachflow_widgets"}  # the last for `translatable`
    assert set(loaded) - sys.stdlib_module_names == ours
