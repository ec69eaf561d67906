"""Work grows in step with size, and memory does not grow with time. Nothing here is timed."""

import cProfile
import gc
import pstats

import pytest

import teachflow as flow
from teachflow.core.watch import Observer
from teachflow.training import backward_plans
from tests.benchmarks.scale import WORKLOADS
from tests.support.training_loops import LOOPS

COUNTED_IN_CALLS = {name: work for name, work, _, unit in WORKLOADS if unit in ("ops", "turns")}
COUNTED_IN_ELEMENTS = {name: work for name, work, _, unit in WORKLOADS if unit == "rows"}


@pytest.mark.parametrize("name", LOOPS)
def test_training_keeps_nothing_from_its_steps(name):
    train = LOOPS[name]()
    train(3)
    gc.collect()
    gc.disable()
    try:
        before = len(gc.get_objects())
        train(100)
        assert len(gc.get_objects()) - before < 50
    finally:
        gc.enable()


@pytest.mark.parametrize("name", COUNTED_IN_CALLS)
def test_four_times_the_size_takes_four_times_the_calls(name):
    def calls(size):
        backward_plans._seen.clear()  # an earlier test may have left a plan for one size only
        with cProfile.Profile() as profile:
            for _ in range(3):  # a backward pass is walked, then compiled, then replayed
                flow.reset()
                list(COUNTED_IN_CALLS[name](size))
        return pstats.Stats(profile).total_calls

    calls(4)  # whatever is imported or cached on first use
    assert calls(160) < 4.2 * calls(40)


class Elements(Observer):
    count = 0

    def ran(self, node, inputs, outputs):
        self.count += sum(getattr(array, "size", 0) for array in outputs)


@pytest.mark.parametrize("name", COUNTED_IN_ELEMENTS)
def test_four_times_the_rows_make_four_times_the_elements(name):
    def elements(length):
        with Elements() as made:
            list(COUNTED_IN_ELEMENTS[name](length))
        return made.count

    assert elements(160) < 4.2 * elements(40)
