"""Lessons 14, 41 and 42: wrong answers with their hints, and other right ones."""

import heapq
import math
from importlib import import_module

import numpy as np
import pytest

import teachflow
from teachflow.notebook.checks import generating_text, language_model, recurrent_cells

ERROR = "classification_error_evaluator"


def noting(*kinds, value=lambda event: event.metrics[ERROR]):
    def note_error(event, errors):
        events = import_module("paddle.v2").event
        if isinstance(event, tuple(getattr(events, kind) for kind in kinds)):
            errors.append(value(event))

    return note_error


def score(path):
    return path.log_probability


def scaled(weights):
    return weights / weights.sum()


@pytest.fixture(autouse=True)
def as_in_a_lesson():
    teachflow.enable()


WRONG = {
    recurrent_cells.weights: [
        (50 * 600, "weights of its own"),
        (200, "W alone"),
        (400, "U alone"),
        (220, "U is a matrix"),
        (620, "no bias"),
        (2, "their shapes"),
        ("600", "needs numbers"),
    ],
    recurrent_cells.blend: [
        (lambda h, u, a: u * h + (1 - u) * a, "the opposite"),
        (lambda h, u, a: h + u * a, "keeps all of `h`"),
        (lambda h, u, a: u * a, "loses `h`"),
        (lambda h, u, a: (1 - u) * h + a, "the whole candidate"),
        (lambda h, u, a: np.tanh(h + u * (a - h)), "No tanh"),
        (lambda h, u, a: (h + a) / 2, "At u = 0"),
        (lambda h, u, a: a if u == 1 else h, "needs no `if`"),
        (lambda h, u, a: None, "`return`"),
    ],
    recurrent_cells.forget_gate: [
        (0.5, "Go higher"),
        (0.99, "0.37 is left"),
        (0.995, "Go lower"),
        (1, "Go lower"),
        (99.3, "from 0 to 1"),
        (math.nan, "from 0 to 1"),
        ([0.993], "one number"),
    ],
    language_model.targets: [
        ([7, 40, 12], "the inputs"),
        ([40, 12], "three targets"),
        ([40, 12, "<e>"], "Targets are ids"),
        ([40, 12, 0], "0 is `<unk>`"),
        ([7, 40, 12, 1], "never a target"),
        ([1, 7, 40], "the id that follows"),
    ],
    language_model.perplexity: [
        (5, "plain mean"),
        (1 / np.mean([1 / 2, 1 / 8]), "mean probability"),
        (16, "the sum"),
        ((math.log(2) + math.log(8)) / 2, "the mean surprise"),
        (0.25, "the sign"),
        (8, "ln 2 and ln 8"),
    ],
    language_model.note_error: [
        (noting("EndIteration"), "single batches"),
        (noting("EndIteration", "EndPass"), "the batches as well"),
        (noting("BeginPass"), "no `metrics`"),
        (noting("EndPass", value=lambda event: event.cost), "has a `cost`"),
        (noting("EndPass", value=lambda event: event.metrics), "a dictionary"),
        (noting("EndPass", value=lambda event: event.pass_id), "one number for each epoch"),
        (noting("EndPass", value=lambda event: event.metrics["error"]), "KeyError"),
        (noting("Endpass"), "Endpass"),
        (noting(), "Nothing was appended"),
        (None, "the function itself"),
    ],
    generating_text.score: [
        (0.4 * 0.1, "the probability"),
        (-math.log(0.04), "never above 0"),
        (np.log10(0.04), "base 10"),
        (math.log(0.1), "`again` alone"),
        (math.log(0.4) * math.log(0.1), "The logarithms add"),
        (math.log(0.4 + 0.1 + 1), "add afterwards"),
        (-3, "two decimals"),
    ],
    generating_text.choose: [
        (lambda paths, n: sorted(paths, key=score)[:n], "the worst"),
        (lambda paths, n: sorted(paths)[:n], "by their words"),
        (lambda paths, n: sorted(paths, reverse=True)[:n], "by their words"),
        (lambda paths, n: paths[:n], "before you take any"),
        (lambda paths, n: paths[-n:], "before you take any"),
        (lambda paths, n: sorted(paths, key=score), "keeps 4 paths"),
        (lambda paths, n: sorted(paths, key=score)[-2:], "beam of 3"),
        (lambda paths, n: sorted(map(score, paths))[-n:], "the paths themselves"),
        (lambda paths, n: max(paths, key=score), "the paths themselves"),
        (lambda paths, n: paths.sort(key=score), "`return`"),
    ],
    generating_text.reweigh: [
        (lambda p, t: p ** (1 / t), "Divide them by their sum"),
        (lambda p, t: scaled(p**t), "The power is 1 / temperature"),
        (lambda p, t: scaled(p / t), "Nothing changed"),
        (lambda p, t: p**1 / t, "goes into a power"),
        (lambda p, t: scaled(p**2), "then divide"),
    ],
}


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (recurrent_cells.blend, lambda h, u, a: h + u * (a - h)),
        (recurrent_cells.forget_gate, 0.993),
        (recurrent_cells.forget_gate, np.exp(np.log(np.float32(0.5)) / 100)),
        (language_model.targets, (40, 12, 1)),
        (language_model.perplexity, math.sqrt(2 * 8)),
        (language_model.note_error, noting("EndPass")),
        (generating_text.score, -3.22),
        (generating_text.score, -3.219),
        (generating_text.choose, lambda paths, n: heapq.nlargest(n, paths, key=score)),
        (generating_text.choose, lambda paths, n: sorted(paths, key=score)[-n:]),
        (generating_text.reweigh, lambda p, t: scaled(np.exp(np.log(p) / t))),
    ],
)
def test_another_right_answer_passes(check, answer):
    assert check(answer).outcome == "Correct"
