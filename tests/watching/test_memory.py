import gc
import tracemalloc
import weakref

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops
from teachflow.watching import memory
from tests.support.steps import WAYS, training_step

MB = 1_000_000


def megabyte():
    return flow.Tensor(np.ones(MB // 4, "float32"))


def test_the_peak_is_what_is_held_at_once_and_a_view_adds_nothing():
    x = megabyte()
    with flow.profile() as p:
        for _ in range(5):
            ops.exp(ops.exp(x).reshape(500, 500).T)
    assert p.peak_bytes == 3 * MB


def test_a_parameter_counts_before_its_first_use():
    x, w = megabyte(), flow.Parameter(np.ones(MB // 2, "float32"))
    with flow.profile() as p:
        ops.exp(ops.exp(x))
        del x
        w.max()
    assert p.peak_bytes == pytest.approx(5 * MB, abs=10)


def test_batches_that_were_fed_earlier_do_not_count():
    with flow.Program() as program:
        y = ops.exp(flow.input("x", [None]))
    batches = [np.ones(MB // 4, "float32") for _ in range(4)]
    with flow.profile() as p:
        for batch in [*batches, np.concatenate(batches)[: MB // 4]]:
            flow.Executor().run(program, {"x": batch}, [y])
    assert p.peak_bytes == 2 * MB


def test_it_keeps_no_array_alive_and_only_so_many_ops(monkeypatch):
    monkeypatch.setattr(memory, "MOST_OPS", 3)
    with flow.profile() as p:
        kept = [ops.exp(megabyte()) for _ in range(6)]
        array = weakref.ref(kept.pop().array)
        assert array() is None
    assert (len(p.timeline.ops), len(p.timeline.lifetimes), p.peak_bytes) == (3, 6, 7 * MB)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("batch", "width"), [(2048, 64), (16, 512)])
def test_the_peak_agrees_with_tracemalloc_on_a_step_that_nobody_watches(way, batch, width):
    gc.collect()
    tracemalloc.start()
    try:
        net = nn.Sequential(*[m for _ in range(8) for m in (nn.Linear(width, width), nn.Tanh())])
        step = training_step(way, net, np.ones((batch, width), "float32"))
        for _ in range(3):
            step()
        tracemalloc.reset_peak()
        step()
        traced = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    with flow.profile() as p:
        step()
    assert p.peak_bytes == pytest.approx(traced, rel=0.25)


@pytest.mark.parametrize("way", WAYS)
def test_each_array_has_its_kind_and_the_lifetimes_add_up_to_the_peak(way):
    step = training_step(way, nn.Linear(30, 20, bias=False), np.ones((7, 30), "float32"))
    step()
    with flow.profile() as p:
        step()
    lives, end = p.timeline.lifetimes, p.timeline.op_count
    kinds = sorted(life.kind for life in lives if life.bytes == 30 * 20 * 4)
    assert kinds == ["gradient", *["optimizer state"] * 4, "parameter", "parameter"]  # old and new
    assert {life.kind for life in lives if life.shape == (7, 20)} == {"activation", "gradient"}
    spans = [(x.born, end if x.last_held is None else x.last_held, x.bytes) for x in lives]
    assert p.peak_bytes == max(sum(n for a, b, n in spans if a <= t <= b) for t in range(end))


def test_the_view_says_when_it_is_empty_or_cut_short(monkeypatch):
    monkeypatch.setattr(memory, "MOST_OPS", 3)
    with flow.profile() as p:
        assert "no memory to draw" in repr(flow.show(p.timeline))
        x = megabyte()
        kept = [ops.exp(x) for _ in range(6)]
    view = flow.show(p.timeline)
    assert repr(view) == f"Tensors held at most 4 MB in the first 3 ops of {len(kept)}"
    assert view.drawing.png().startswith(b"\x89PNG")
