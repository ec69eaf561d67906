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
    programs = [exchange.check_model(folder) for folder in (tmp_path, FROM_PADDLE)]
    used = {op.type for program in programs for op in program.global_block().ops}
    assert set(TABLE) - used == set()
