import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from tests.support.refusals import refused

XS = np.float32([[1], [2], [3], [4]])


@pytest.fixture
def line():
    with flow.Program() as program:
        x, y = flow.input("x", [None, 1]), flow.input("y", [None, 1])
        w = flow.Parameter([[0.0]], name="w")
        loss = ops.mean((x @ w - y) ** 2)
        flow.optimizers.SGD(0.05).minimize(loss)
    return SimpleNamespace(program=program, w=w, loss=loss)


def test_it_fits_a_line(line, place):
    executor = flow.Executor(place)
    for _ in range(30):
        [loss] = executor.run(line.program, {"x": XS, "y": 2 * XS}, [line.loss])
    assert type(loss) is np.ndarray
    assert_allclose(line.w.numpy(), [[2]], rtol=1e-5)


def test_fetches_go_by_tensor_or_name_and_show_the_updated_parameter(line):
    fetched = flow.Executor().run(line.program, {"x": XS, "y": 2 * XS}, [line.w, "w", "w@GRAD"])
    assert_allclose(np.ravel(fetched), [1.5, 1.5, -30])


@pytest.mark.parametrize("xs", [[[1], [2], [3], [4]], pd.DataFrame(XS), flow.Tensor(XS)])
def test_lists_tables_and_tensors_can_be_fed(line, xs):
    assert flow.Executor().run(line.program, {"x": xs, "y": 2 * XS}, line.loss) == [30]


def test_what_is_fed_or_fetched_is_not_shared_with_a_parameter():
    with flow.Program() as program:
        w = flow.Parameter([0.0])
        w.assign(flow.input("x", [1]))
    fed = np.float32([5])
    [fetched] = flow.Executor().run(program, {"x": fed}, [w])
    fed[0] = fetched[0] = w.numpy()[0] = -1
    assert_array_equal(w.numpy(), [5])


def test_a_program_may_grow_between_runs():
    with flow.Program() as program:
        count = flow.Parameter(0, trainable=False)
        count.assign(count + 1)
    assert flow.Executor().run(program, fetch_list=[count]) == [1]
    with program:
        count.assign(count * 10)
    assert flow.Executor().run(program, fetch_list=[count]) == [20]


def test_values_are_freed_after_their_last_use():
    with flow.Program() as program:
        y = flow.input("x", [None])
        for _ in range(50):
            y = y + 1
    x = np.zeros(250_000, "float32")
    tracemalloc.start()
    flow.Executor().run(program, {"x": x}, [y])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * x.nbytes


@pytest.mark.parametrize(
    ("feed", "words"),
    [
        ({"x": XS}, ["'y' was not fed", "float32[?, 1]"]),
        ({"x": XS, "y": XS, "yy": XS}, ["no input named 'yy'", "Did you mean 'y'?"]),
        ({"x": XS.ravel(), "y": XS}, ["[?, 1]", "[4]", "reshape([-1, 1])"]),
        ({"x": XS.T, "y": XS}, ["[?, 1]", "[1, 4]"]),
        ({"x": XS.astype("float64"), "y": XS}, ["float64", "astype('float32')"]),
        ({"x": [[1], [2, 3]], "y": XS}, ["differ in length"]),
        ({"x": XS, "y": XS[:3]}, ["subtract", "4 is not 3", "Written at", "(x @ w - y)"]),
        ([XS, XS], ["A feed is a dict"]),
    ],
)
def test_a_bad_feed_is_a_lesson_and_changes_nothing(line, feed, words):
    executor = flow.Executor()
    executor.run(line.program, {"x": XS, "y": 2 * XS})
    with refused(*words, "Fix:", "executor.run(line.program, feed)"):
        executor.run(line.program, feed)
    assert_allclose(line.w.numpy(), [[1.5]])


def test_a_failure_after_the_update_changes_nothing_either(line):
    with line.program:
        ops.take(line.w, flow.input("row", [1], "int64"))
    with refused("take", "from 0 to 0, but got -1", kind=IndexError):
        flow.Executor().run(line.program, {"x": XS, "y": XS, "row": [-1]})
    assert line.w.numpy() == 0


def test_wrong_arguments_are_refused(line):
    feed = {"x": XS, "y": XS}
    with refused("both pairs of brackets"):
        flow.Executor(flow.CPUPlace)
    with refused("needs a Program"):
        flow.Executor().run(line.loss)
    with refused("nothing named 'mean0'", "Did you mean 'mean_0'?"):
        flow.Executor().run(line.program, feed, ["mean0"])
    with refused("fetch_list takes tensors"):
        flow.Executor().run(line.program, feed, [3])


def test_cuda_place_without_cupy_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with refused("pip install cupy", "CPUPlace()", kind=RuntimeError):
        flow.CUDAPlace(0)


def test_cuda_place_without_that_gpu_says_so():
    pytest.importorskip("cupy", reason="needs CuPy: uv sync --extra cuda13")
    with refused("no GPU number 99", "CPUPlace()", kind=RuntimeError):
        flow.CUDAPlace(99)


def test_a_new_constant_is_not_taken_for_one_that_was_fetched_and_dropped():
    program, executor = flow.Program(), flow.Executor()
    assert [executor.run(program, {}, flow.Tensor(n))[0] for n in range(6)] == [*range(6)]
