import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats, integers, positive


def softmax(x, axis=-1):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def surprise(p, labels, ignored=None):
    rows = zip(p.reshape(labels.size, -1), labels.flat)
    return np.reshape([0.0 if i == ignored else -np.log(row[i]) for row, i in rows], labels.shape)


def labelled(shape, labels, ignored=None):
    labels, name = np.array(labels), f"{shape}-{labels}"
    yield Case(
        f"cross_entropy-{name}",
        lambda p, labels: ops.cross_entropy(p, labels, ignored),
        lambda p, labels: surprise(p, labels, ignored),
        positive(*shape),
        labels,
        order=1,
    )
    yield Case(
        f"softmax_with_cross_entropy-{name}",
        lambda x, labels: ops.softmax_with_cross_entropy(x, labels, ignored),
        lambda x, labels: [surprise(softmax(x), labels, ignored), softmax(x)],
        floats(*shape),
        labels,
    )


def largest(x, k):
    return [np.sort(x)[..., ::-1][..., :k], np.argsort(x)[..., ::-1][..., :k]]


def cosines(x, y):
    return [np.dot(row, y[0]) / np.linalg.norm(row) / np.linalg.norm(y) for row in x]


def binary_cross_entropy(x, targets):
    p = 1 / (1 + np.exp(-x))
    return -targets * np.log(p) - (1 - targets) * np.log(1 - p)


CASES = [
    Case("softmax", ops.softmax, softmax, floats(2, 3)),
    Case("softmax-axis", lambda x: ops.softmax(x, 1), lambda x: softmax(x, 1), floats(2, 3, 2)),
    Case("softmax-far-out", ops.softmax, lambda x: softmax(x - 1000), [1000.0, 1001.0, -1000.0]),
    Case(
        "softmax-max_gap",
        lambda x: ops.softmax(x, max_gap=2),
        lambda x: softmax(np.array([0, -1, -2.0])),
        [5.0, 4.0, -9.0],
        order=0,
    ),
    Case(
        "log_softmax",
        lambda x: ops.log_softmax(x, 0),
        lambda x: np.log(softmax(x, 0)),
        floats(3, 2),
    ),
    Case("log_softmax-far-out", ops.log_softmax, lambda x: x - 1000, [1000.0, 0.0], order=0),
    *labelled((3, 4), [3, 0, 3]),
    *labelled((1, 4), [[2]]),
    *labelled((4,), 1),
    *labelled((2, 2, 3), [[0, -100], [2, 1]], ignored=-100),
    Case("cross_entropy-of-zero", ops.cross_entropy, lambda p, i: 1e20, [0.0, 1.0], 0, order=0),
    Case(
        "cross_entropy-soft",
        ops.cross_entropy,
        lambda p, targets: -(targets * np.log(p)).sum(-1),
        positive(2, 3),
        positive(2, 3),
    ),
    Case(
        "softmax_with_cross_entropy-soft",
        ops.softmax_with_cross_entropy,
        lambda x, targets: [-(targets * np.log(softmax(x))).sum(-1), softmax(x)],
        floats(2, 3),
        softmax(floats(2, 3)),
    ),
    Case(
        "sigmoid_cross_entropy",
        ops.sigmoid_cross_entropy,
        binary_cross_entropy,
        floats(2, 3),
        positive(2, 3) / 2,
    ),
    Case(
        "sigmoid_cross_entropy-far-out",
        ops.sigmoid_cross_entropy,
        lambda x, targets: [np.array([0.0, 800, 900])],
        [700.0, 800.0, -900.0],
        [1.0, 0.0, 1.0],
        order=0,
    ),
    Case(
        "cosine_similarity",
        ops.cosine_similarity,
        lambda x, y: np.array(cosines(x, y)),
        floats(3, 4),
        floats(1, 4),
    ),
    Case("one_hot", lambda i: ops.one_hot(i, 4), lambda i: np.eye(4)[i], integers(4, 2, 3)),
    Case(
        "one_hot-out-of-range",
        lambda i: ops.one_hot(i, 2, "int32", allow_out_of_range=True),
        lambda i: np.array([[0, 0], [0, 1], [0, 0]]),
        [-1, 1, 2],
    ),
    Case("top_k-1", ops.top_k, lambda x: largest(x, 1), floats(2, 5)),
    Case("top_k-3", lambda x: ops.top_k(x, 3), lambda x: largest(x, 3), floats(2, 2, 5)),
    Case(
        "top_k-unsigned-ties",
        lambda x: ops.top_k(x, 3),
        lambda x: [np.uint8([7, 7, 1]), [1, 3, 2]],
        np.uint8([0, 7, 1, 7]),
    ),
    Case("top_k-by-tensor", ops.top_k, largest, floats(2, 5), 2, sized_by_values=True),
    Case(
        "accuracy",
        lambda x, labels: [ops.accuracy(x, labels), ops.accuracy(x, labels, k=2)],
        lambda x, labels: [0.25, 0.75],
        [[0.1, 0.2, 0.7]] * 4,
        [[2], [1], [1], [0]],
        order=0,
    ),
]
