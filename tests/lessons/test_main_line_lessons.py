"""Wrong answers to the lessons on tensors, a line, Adam, convolution, tokens and Programs."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn
from teachflow.notebook.checks import (
    a_line,
    convolution,
    momentum_and_adam,
    next_word,
    programs,
    tensors,
)


def descending(rate=lambda rate: rate, steps=lambda steps: steps, stale=False):
    def descend(compute_loss, parameters, learning_rate, count):
        first = flow.gradients(compute_loss(), parameters)
        for _ in range(steps(count)):
            gradients = first if stale else flow.gradients(compute_loss(), parameters)
            for parameter, gradient in zip(parameters, gradients):
                parameter.assign(parameter - rate(learning_rate) * gradient)

    return descend


def adam(correct=True, root=np.sqrt, epsilon=1e-8, keep_corrected=False, square=np.square):
    def step(w, g, m, s, t, rate):
        m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * square(g)
        m_hat, s_hat = (m / (1 - 0.9**t), s / (1 - 0.999**t)) if correct else (m, s)
        w = w - rate * m_hat / (root(s_hat) + epsilon)
        return (w, m_hat, s_hat) if keep_corrected else (w, m, s)

    return step


def cut(order, size):
    return [order[start : start + size] for start in range(0, len(order), size)]


def sliding(combine):
    def convolve(picture, weights):
        windows = np.lib.stride_tricks.sliding_window_view(picture, weights.shape)
        return np.array([[combine(window, weights) for window in row] for row in windows])

    return convolve


def convnet(channels=3, padding=0, features=384, classes=4):
    layers = nn.Conv2d(channels, 6, 5, padding=padding), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(features, classes))


def softmax(z):
    return np.exp(z) / np.exp(z).sum()


def generating(seen=lambda ids: ids, copy=list):
    def greedy(next_token, ids, count):
        ids = copy(ids)
        for _ in range(count):
            ids.append(int(next_token(seen(ids)).argmax()))
        return ids

    return greedy


def newton(go_on, step=lambda guess, n: (guess + n / guess) / 2):
    return lambda n: flow.while_loop(lambda g: go_on(g, n), lambda g: [step(g, n)], [n])


def is_far(guess, number):
    return abs(guess * guess - number) > 0.0001 * number


WRONG = {
    tensors.column_means: [
        (lambda t: t.mean(axis=1), "means of the rows"),
        (lambda t: t.mean(), "all the numbers"),
        (lambda t: t.sum(axis=0), "sums"),
        (lambda t: (t[0] + t[1]) / 3, "method `mean`"),
    ],
    tensors.broadcast_shape: [([5, 1, 4], "shape of `a`"), ([3, 4], "5"), ([5, 3, 1], "above 1")],
    tensors.fractions: [
        (lambda t: t / t.sum(axis=1), "keepdims"),
        (lambda t: t / t.sum(axis=0, keepdims=True), "each column"),
        (lambda t: t / t.sum(), "whole table"),
        (lambda t: t.sum(axis=1, keepdims=True), "Divide the table"),
    ],
    tensors.layer: [
        (lambda x, w, b: x * w + b, "shapes do not fit"),
        (lambda x, w, b: w @ x + b, "shapes do not fit"),
        (lambda x, w, b: None, "`return`"),
        (lambda x, w, b: x @ w, "add the biases"),
        (lambda x, w, b: x @ (w + b), "after the product"),
    ],
    a_line.loss: [(6, "sum"), (-0.5, "Square each"), (0.25, "squared the mean")],
    a_line.one_step: [((0.74, 0.86), "sign"), ((1.26, 8), "`new_b`"), ((0.26, 0.14), "old value")],
    a_line.descend: [
        (descending(steps=lambda _: 0), "`assign`"),
        (descending(steps=lambda _: 1), "one step"),
        (descending(stale=True), "first gradients"),
        (descending(rate=lambda rate: -rate), "went up"),
        (descending(rate=lambda _: 1), "learning rate."),
    ],
    momentum_and_adam.velocities: [((1.9, 10), "two steps"), ((2.71, np.inf), "limit")],
    momentum_and_adam.adam_step: [
        (adam(correct=False), "needs the bias correction"),
        (adam(root=lambda s: s), "square root"),
        (adam(epsilon=0), "Add ε"),
        (adam(keep_corrected=True), "without the bias correction"),
        (adam(square=abs), "g²"),
        (lambda *arguments: adam()(*arguments)[0], "three arrays"),
    ],
    momentum_and_adam.epoch: [
        (lambda n, size: cut(np.arange(n), size), "Shuffle before"),
        (lambda n, size: cut(np.arange(n) // 2, size), "appear once"),
        (lambda n, size: cut(np.arange(n), size)[: n // size], "Yours have [10, 10]"),
        (lambda n, size: np.arange(n), "list of batches"),
    ],
    convolution.convolve: [
        (sliding(lambda x, w: (x * w).mean()), "mean"),
        (sliding(lambda x, w: (x * w[::-1, ::-1]).sum()), "no flip"),
        (sliding(lambda x, w: (x @ w).sum()), "with `*`"),
        (lambda x, w: sliding(np.vdot)(x, w)[:-1, :-1], "(3, 3) positions"),
    ],
    convolution.output_size: [(14, "+ 1"), (15.5, "Round"), (30, "stride of 1")],
    convolution.colour_net: [
        (nn.Sequential(nn.Conv2d(3, 6, 5), nn.Linear(384, 4)), "`Flatten`"),
        (convnet(channels=1), "input's channels"),
        (convnet(padding=2, features=600), "no padding"),
        (convnet(features=600), "after the pooling"),
        (convnet(classes=10), "4 classes"),
    ],
    next_word.perplexity: [
        (lambda p: -np.log(p).mean(), "cross-entropy"),
        (lambda p: np.exp(np.log(p).mean()), "minus sign"),
        (lambda p: np.exp(-np.log(p.mean())), "logarithms first"),
    ],
    next_word.probabilities: [
        (lambda z, t: softmax(z / t), "too large"),
        (lambda z, t: softmax(z * t), "Divide the logits"),
        (lambda z, t: softmax(z) / t, "before the softmax"),
        (lambda z, t: np.exp(z / t), "add up to 1"),
    ],
    next_word.greedy: [
        (generating(copy=lambda ids: ids), "changed the list"),
        (generating(seen=lambda ids: ids[:2]), "Ask again"),
        (generating(seen=lambda ids: ids[-1:]), "whole text"),
    ],
    programs.count_ops: [
        (lambda p: len(p.nodes), "Return a dict"),
        (lambda p: {node.op: 1 for node in p.nodes}, "`node.op.name`"),
        (lambda p: {node.op.name: 1 for node in p.nodes}, "Add 1"),
    ],
    programs.traces: [(2, "`power`"), (4, "last call"), (5, "same shape")],
    programs.root: [
        (newton(is_far), "returns a list"),
        (lambda n: n / 2 if is_far(n, n) else n, "cannot test a symbolic tensor"),
        (lambda n: n**0.5, "Use `flow.while_loop`"),
        (lambda n: newton(lambda g, n: ~is_far(g, n))(n)[0], "when to go on"),
        (lambda n: newton(lambda g, n: g * g - n > 0.0001 * n)(n)[0], "For 0.25"),
        (lambda n: newton(is_far, lambda g, n: n / g)(n)[0], "still going"),
    ],
}


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (tensors.fractions, lambda t: t / t.sum(axis=1).reshape(-1, 1)),
        (a_line.descend, descending()),
        (momentum_and_adam.adam_step, adam()),
        (convolution.convolve, sliding(np.vdot)),
        (programs.root, lambda n: newton(is_far)(n)[0]),
    ],
)
def test_a_right_answer_in_other_words_passes(check, answer):
    assert check(answer).outcome == "Correct"
