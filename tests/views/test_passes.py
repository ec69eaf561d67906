import re

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops


def column(view, x):
    return re.findall(rf'<text x="{x}" y="15"[^>]*>([^<]*)', view.drawing.svg())


def test_measuring_changes_no_parameter_and_no_stream():
    w, adam = flow.Parameter(1.0), flow.optimizers.Adam(0.1)
    with flow.Program() as program:
        adam.minimize(ops.sum(ops.dropout(flow.input("x", [None])) * w))
    flow.show_passes(program, [], {"x": np.ones(4, "float32")})
    drawn = ops.normal([]).item()
    flow.seed(0)
    assert (w.item(), adam.steps, drawn) == (1, 0, ops.normal([]).item())


def test_a_wrong_feed_names_the_users_line():
    with flow.Program() as program:
        y = ops.exp(flow.input("x", [None]))
    with pytest.raises(flow.TeachflowError, match=r"At test_passes\.py, line \d+: +flow\.show_"):
        flow.show_passes(program, y, {})


def test_the_table_has_the_ops_and_the_measured_memory():
    with flow.Program() as program:
        x = flow.input("x", [None])
        y = ops.sum(ops.exp(x) * ops.sin(x))
    view = flow.show_passes(program, y, {"x": np.ones(2_000_000, "float32")}, ["prune", "fuse"])
    assert column(view, 230) == ["4", "4", "2"]
    plain, pruned, fused = (float(size.removesuffix(" MB")) for size in column(view, 600))
    assert plain == pruned >= 16
    assert 8 <= fused < 10


def test_without_a_feed_nothing_runs_and_a_large_graph_is_only_listed():
    printed = []
    with flow.Program() as program:
        y = ops.tap(flow.Parameter(1.0), printed.append)
        for _ in range(100):
            y = -y
    view = flow.show_passes(program, y)
    assert (printed, column(view, 410)) == ([], [])
    assert "negative \\u00d7100" in view.drawing.page()
    assert "Too many ops to draw" in view.drawing.page()
