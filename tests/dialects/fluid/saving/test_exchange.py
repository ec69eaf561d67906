"""Every operator survives a file, whether we wrote it or real Paddle did."""

from importlib import import_module
from pathlib import Path

import pytest

import teachflow as flow
from teachflow.dialects.paddle.fluid.operators.table import TABLE

FROM_PADDLE = str(Path(__file__).with_name("from_paddle"))


@pytest.fixture
def exchange():
    flow.enable()
    return import_module("tests.dialects.fluid.saving.exchange")


def test_what_we_saved(exchange, tmp_path):
    exchange.save_model(tmp_path)
    exchange.save_dygraph(tmp_path)
    flow.reset()
    exchange.check_model(tmp_path)
    exchange.check_dygraph(tmp_path)


def test_what_real_paddle_saved(exchange):
    exchange.check_model(FROM_PADDLE)
    exchange.check_dygraph(FROM_PADDLE)


def test_no_operator_is_left_out(exchange, tmp_path):
    """If this fails, use the new operator in exchange.py, and try that with real Paddle."""
    exchange.save_model(tmp_path)
    exe = exchange.fluid.Executor()
    programs = [exchange.check_model(folder) for folder in (tmp_path, FROM_PADDLE)]
    for name in "attention", "static_rnn", "beam_search", "tagger":  # from recurrences.py
        folder = Path(__file__).parents[3] / "conformance/fluid/files" / name
        programs += exchange.fluid.io.load_inference_model(folder, exe, None, "values")[:1]
    used = {op.type for program in programs for block in program.blocks for op in block.ops}
    assert set(TABLE) - used == {"truncated_gaussian_random"}  # only startup programs have it
