import numpy as np

import teachflow as flow
from teachflow import ops
from tests.support.cases import Case, floats


def branch(flag, x, y):
    return flow.cond(flag, lambda: [x * y, ops.exp(x)], lambda: [x, x * x])


def plain_branch(flag, x, y):
    return [x * y, np.exp(x)] if flag else [x, x * x]


def loop(turns, x, w):
    return flow.while_loop(lambda i, h: i < turns, lambda i, h: [i + 1, ops.tanh(h * w)], [0, x])


def plain_loop(turns, x, w):
    for _ in range(turns):
        x = np.tanh(x * w)
    return [turns, x]


def nested(turns, x, w):
    def body(i, h):
        inner = loop(i, h, w)[1]
        return [i + 1, flow.cond(i % 2 == 0, lambda: inner + x, lambda: inner * w)]

    return flow.while_loop(lambda i, h: i < turns, body, [0, x])[1]


def plain_nested(turns, x, w):
    h = x
    for i in range(turns):
        inner = plain_loop(i, h, w)[1]
        h = inner + x if i % 2 == 0 else inner * w
    return h


def loop_in_branch(flag, x, w):
    return flow.cond(flag, lambda: loop(2, x, w)[1], lambda: x)


def plain_loop_in_branch(flag, x, w):
    return plain_loop(2, x, w)[1] if flag else x


def cases(mine, plain, settings):
    return [
        Case(f"{mine.__name__}-{setting}", mine, plain, setting, floats(2, 3), floats(3), order=1)
        for setting in settings
    ]


CASES = [
    *cases(branch, plain_branch, [True, False]),
    *cases(loop, plain_loop, [0, 1, 4]),
    *cases(nested, plain_nested, [0, 4]),
    *cases(loop_in_branch, plain_loop_in_branch, [True, False]),
]
