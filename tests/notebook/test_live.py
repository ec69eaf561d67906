import pytest

import teachflow as flow


def test_a_terminal_gets_a_progress_line(fit, capsys):
    with flow.live() as run:
        losses = fit.train(25)
    assert run.losses == losses
    last = capsys.readouterr().err.split("\r")[-1]
    assert "25 steps" in last and f"loss {losses[-1]:.4g}" in last


def test_watching_ends_with_the_block_even_if_it_fails(fit):
    with pytest.raises(ZeroDivisionError), flow.live() as run:
        fit.train(2)
        raise ZeroDivisionError
    fit.train()
    assert len(run.losses) == 2
    assert "2 steps" in flow.show(run).drawing.svg()
