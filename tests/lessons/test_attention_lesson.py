"""The lesson on attention: wrong answers with their hints, and its claims about its pictures."""

import numpy as np

from teachflow import ops
from teachflow.notebook.checks.attention import attend, scores, weighted_mean, window_mask
from tests.lessons.test_notebooks import printed_after


def band(n, *offsets):
    return sum(np.eye(n, k=offset) for offset in offsets) > 0


def scaled(q, k):
    return q @ k.T / q.shape[-1] ** 0.5


WRONG = {
    weighted_mean: [
        ([0.5, 1.5], "water first"),
        ([6 / 3, 2 / 3], "plain mean"),
        ([1.5 / 3, 0.5 / 3], "do not divide"),
        ([6, 2], "the sum"),
        (2, "two numbers"),
    ],
    scores: [
        ([0, 5, 2], "its sign"),
        ([0, 12, 2], "with the values"),
        (np.array([[0, 0], [1, 1], [0, 1]]) * [3, -2], "Add up"),
        (1, "each of the three keys"),
    ],
    attend: [
        (lambda q, k, v: ops.softmax(q @ k.T) @ v, "scale is missing"),
        (lambda q, k, v: ops.softmax(q @ k.T / q.shape[1]) @ v, "Divide by the square root"),
        (lambda q, k, v: ops.softmax(q @ k.T) @ v / q.shape[1] ** 0.5, "before the softmax"),
        (lambda q, k, v: ops.softmax(scaled(q, k), axis=0) @ v, "along each row"),
        (lambda q, k, v: ops.softmax(scaled(q, k)), "are the weights"),
        (lambda q, k, v: ops.softmax(scaled(q, k)) @ k, "not the keys"),
        (lambda q, k, v: ops.softmax(scaled(q, k).numpy()) @ v, "could not train"),
        (lambda q, k, v: scaled(q, k) @ v, "softmax is missing"),
        (lambda q, k, v: ops.softmax(scaled(k, q)) @ v, "queries come first"),
        (lambda q, k, v: ops.softmax(scaled(q, k.T)) @ v, "Transpose"),
        (lambda q, k, v: ops.softmax(scaled(q, k)) * v, "not `* v`"),
        (lambda q, k, v: ops.softmax(q @ k.T / ops.sqrt(q.shape[-1])) @ v, "`np.sqrt`"),
        (lambda q, k, v: ops.softmax(q @ k.T / len(q) ** 0.5) @ v, "`q.shape[-1]`"),
        (lambda q, k, v: ops.softmax(q @ k.T / v.shape[1] ** 0.5) @ v, "`q.shape[-1]`"),
    ],
    window_mask: [
        (lambda n: band(3, 0, -1), "[n, n]"),
        (lambda n: np.tri(n, dtype=bool), "causal mask"),
        (lambda n: band(n, 0, 1), "next word"),
        (lambda n: ~band(n, 0, -1), "opposite"),
        (lambda n: band(n, -1, 0, 1), "after it"),
        (lambda n: band(n, -1), "itself too"),
        (lambda n: band(n, 0, -1, -2), "only one"),
        (lambda n: band(n, 0), "j is i or"),
        (lambda n: np.eye(n) + np.eye(n, k=-1), "booleans"),
    ],
}


def test_only_the_unmasked_model_copies_the_next_digit():
    code = """
[weights] = flow.attention_maps(unmasked, np.array([[3, 1, 4, 5, 9, 2]])).weights
print(weights[0, 0].diagonal(1).min(), unmasked_losses[-1], min(masked_losses))
print(ops.softmax(random_scores(256)).numpy().max(axis=1).mean())"""
    on_next, unmasked, masked, largest = map(float, printed_after("attention", code).split())
    assert on_next > 0.9
    assert unmasked < 0.6 < 2.25 < masked
    assert round(largest, 2) == 0.94
