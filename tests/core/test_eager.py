"""Eager ops remember what they have checked and where they were called, and nothing may tell."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.autodiff import nodes_before
from teachflow.core.errors import ShapeError
from teachflow.core.journal import undone
from teachflow.core.op import Op
from teachflow.core.tensor import OPS
from teachflow.ops.shapes import same
from tests.support.refusals import refused

X = np.ones((2, 3), "float32")


@pytest.mark.parametrize("make", [flow.Tensor, flow.Parameter])
def test_an_op_that_has_passed_its_rule_still_refuses_other_operands(make):
    x = make(X)
    for _ in range(3):
        assert (x + x).sum(1).tolist() == [6, 6]
        with refused("cannot mix"):
            x + flow.Tensor(X, "float64")
        with refused("do not broadcast"):
            x + flow.Tensor(X.T)
        with refused("no axis 2"):
            x.sum(2)


def test_a_setting_that_can_change_is_checked_each_time():
    shape = [6]
    for _ in range(3):
        assert OPS["reshape"](X, shape=shape).shape == (6,)
    shape[0] = 5
    with refused(kind=ShapeError):
        OPS["reshape"](X, shape=shape)


def test_the_same_code_in_two_cells_gives_each_its_own_lines():
    for cell in ["first", "second"] * 2:
        names = {"w": flow.Parameter(X)}
        exec(compile("y = w * w\nz = y + w", cell, "exec"), names)
        assert [node.operator.source for node in nodes_before(names["z"])] == [(cell, 1), (cell, 2)]


def test_a_kernel_of_ones_own_is_quiet_and_sees_the_print_options(monkeypatch):
    monkeypatch.setitem(OPS, "over_zero", None)  # so that the op does not stay in the table
    seen = []

    def kernel(x):
        seen.append(np.get_printoptions()["precision"])
        return x / 0

    with np.printoptions(precision=2), np.errstate(all="raise"):
        assert Op("over_zero", kernel, same)(1.0).item() == np.inf
        assert np.geterr()["divide"] == "raise"
    assert seen == [2]


def test_a_rate_that_was_undone_is_not_kept():
    w, sgd = flow.Parameter(0.0), flow.optimizers.SGD(0.5)
    with undone():
        sgd.learning_rate = 8.0
        sgd.minimize(ops.sum(w))
    for _ in range(2):
        sgd.minimize(ops.sum(w))
    assert w.item() == -1
