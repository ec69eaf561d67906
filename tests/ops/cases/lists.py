import numpy as np

from teachflow import ops
from teachflow.ops import lists
from tests.support.cases import Case, floats


def overwritten(first, last, x, y):
    items = lists.list_write(lists.empty_list(), last, x)
    before = lists.list_read(items, last, item=x.spec)
    items = lists.list_write(lists.list_write(items, last, y), first, x * x)
    reads = [lists.list_read(items, i, item=x.spec) for i in (first, last, last)]
    return [before * reads[0] + reads[1] * reads[2], lists.list_length(items)]


def never_read(first, last, x, y):
    items = lists.list_write(lists.list_write(lists.empty_list(), first, x), last, y)
    return ops.exp(lists.list_read(items, first, item=x.spec))


def stacked(first, last, count, x, y):
    items = lists.list_write(lists.list_write(lists.empty_list(), last, y), first, x * y)
    return lists.list_stack(items, count, item=x.spec) * lists.list_read(items, last, item=y.spec)


CASES = [
    Case(
        "list-stacked",
        stacked,
        lambda i, j, n, x, y: np.stack([x * y, y]) * y,
        0,
        1,
        2,
        floats(3),
        floats(3),
        order=1,
        sized_by_values=True,
    ),
    Case(
        "list-overwritten",
        overwritten,
        lambda i, j, x, y: [x**3 + y * y, j + 1],
        0,
        2,
        floats(3),
        floats(3),
        order=1,
    ),
    Case(
        "list-never-read",
        never_read,
        lambda i, j, x, y: np.exp(x),
        0,
        1,
        floats(3),
        floats(3),
        order=1,
    ),
]
