import time

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops


def test_calls_and_new_bytes_by_operator():
    x = flow.Tensor(np.ones((10, 10), "float32"))
    with flow.profile() as p:
        ops.reshape(ops.exp(ops.exp(x)), [100])
    assert {c.op: (c.calls, c.bytes) for c in p.costs} == {"exp": (2, 800), "reshape": (1, 0)}


def test_a_loop_is_not_charged_for_its_body(monkeypatch):
    clock = [0.0]

    def slow(x):
        clock[0] += 1
        return x + 1

    slow_op = flow.define_op("slow", slow)
    with flow.Program() as program:
        flow.while_loop(lambda n: n < 3, lambda n: [slow_op(n)], [flow.input("n", [])])
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    flow.Executor().run(program, {"n": 0.0})
    with flow.profile() as p:
        flow.Executor().run(program, {"n": 0.0})
        clock[0] += 10
    assert [(c.op, c.calls, c.seconds) for c in p.costs if c.seconds] == [("slow", 3, 3)]
    assert p.seconds == 13


@pytest.mark.parametrize("suffix", ["html", "svg", "png"])
def test_it_saves_even_if_nothing_ran(tmp_path, suffix):
    with flow.profile() as p:
        pass
    p.save(tmp_path / f"empty.{suffix}")
    with p:
        ops.exp(flow.Tensor(1.0))
    p.save(tmp_path / f"full.{suffix}")
    assert (tmp_path / f"full.{suffix}").read_bytes() != (tmp_path / f"empty.{suffix}").read_bytes()
