"""The lesson on GPT-2: wrong answers with their hints, and its claims about its pictures."""

import json

import numpy as np
import pytest

from teachflow.cli import main
from teachflow.notebook.checks.inside_gpt2 import cache_size, looking_back, positions_read
from tests.lessons.test_notebooks import exercises, printed_after, read
from tests.support.pretrained import GPT2_LESSON, name_or_skip

WRONG = {
    looking_back: [
        (lambda w, d: w.diagonal(d).mean(), "below the diagonal"),
        (lambda w, d: w.diagonal(-d), "Return their mean"),
        (lambda w, d: w.diagonal(-d).sum(), "the sum"),
        (lambda w, d: np.mean([w[i, i - d] for i in range(len(w))]), "Leave out"),
        (lambda w, d: w.diagonal(-1).mean(), "Use `distance`"),
        (lambda w, d: w.diagonal(-d, axis1=2, axis2=3).mean(), "only two axes"),
        (lambda w, d: w[:, d].mean(), "for each i"),
    ],
    positions_read: [
        ((13, 46), "without the cache first"),
        ((11 + 12 + 13 + 14, 14), "never read"),
        ((46, 14), "With the cache too"),
        ((50, 13), "only the 10"),
        ((46, 4), "starts empty"),
        ((40, 13), "grows by one"),
        ((14, 4), "four steps"),
    ],
    cache_size: [
        (1000 * 6 * 768, "two vectors"),
        (1000 * 6 * 768 * 3, "old query"),
        (1000 * 768 * 2, "one block"),
        (1000 * 6 * 64 * 2, "one head"),
        (6 * 768 * 2, "one token"),
        (1000 * 6 * 768 * 2 * 4, "bytes"),
        (1000 * 1000, "Multiply"),
    ],
}


@pytest.mark.pretrained
def test_the_heads_of_gpt2_do_what_the_lesson_says():
    name_or_skip("distilbert/distilgpt2")
    code = "print([on_previous.tolist(), change.tolist(), [int(block), int(head)]])"
    on_previous, change, induction = json.loads(printed_after("inside_gpt2", code))
    assert round(on_previous[2][11], 2) == round(np.max(on_previous), 2) == 0.93
    assert np.argsort(change)[:3].tolist() == [7, 6, 11]
    assert -25 < change[11] < -15 < np.sort(change)[3]
    assert induction == [3, 10]


def test_the_lesson_on_gpt2_is_marked_without_the_model(tmp_path, monkeypatch, capsys):
    lesson, solutions = read(GPT2_LESSON), exercises(read(f"solutions/{GPT2_LESSON}"))
    for name, cell in exercises(lesson).items():
        cell.source = solutions[name].source
    (tmp_path / "ada.ipynb").write_text(json.dumps(lesson))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("TEACHFLOW_OFFLINE", "1")
    assert main(["check", str(tmp_path / "ada.ipynb")]) == 0
    assert "3/3" in capsys.readouterr().out
