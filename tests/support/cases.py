"""The table of op cases. Every file in tests/ops/cases/ adds its list `CASES` to it.

    Case("add", ops.add, np.add, floats(2, 3), floats(3))

tests/ops/test_table.py checks each case in every mode and on every device. An op that cannot be
a case is named in its file's list `TESTED_ELSEWHERE`, beside a comment that says where.
"""

import itertools
from importlib import import_module
from pathlib import Path

import numpy as np

_seeds = itertools.count()


class Case:
    """`function` takes tensors, and `plain` says the same with arrays. Either may return a list.

    order: how often it can be differentiated. With 1, a second derivative must be refused.
    fixed: the positions of float inputs that take no gradient.
    needs_sizes: whether only the first axis of an input may be unknown while building.
    sized_by_values: whether a result's shape follows from numbers that only a run knows.
    """

    def __init__(
        self,
        name,
        function,
        plain,
        *inputs,
        order=2,
        fixed=(),
        needs_sizes=False,
        sized_by_values=False,
    ):
        self.name, self.function, self.plain = name, function, plain
        self.inputs = [np.asarray(x) for x in inputs]
        self.varying = [
            i for i, x in enumerate(self.inputs) if x.dtype.kind == "f" and i not in fixed
        ]
        self.order = order if self.varying else 0
        self.needs_sizes, self.sized_by_values = needs_sizes, sized_by_values

    def __repr__(self):
        return self.name


def floats(*shape):
    """Different numbers in (-2, 2), none near 0 or near another, so that no kink is close."""
    rng, count = np.random.default_rng(next(_seeds)), int(np.prod(shape))
    sizes = 0.2 + 1.8 * (rng.permutation(count) + rng.uniform(0.1, 0.9, count)) / max(count, 1)
    return (sizes * rng.choice([-1, 1], count)).reshape(shape)


def positive(*shape):
    return np.abs(floats(*shape))


def integers(limit, *shape):
    return np.random.default_rng(next(_seeds)).integers(limit, size=shape)


def _family(path):
    global _seeds
    _seeds = itertools.count()  # so that a new file changes no other file's numbers
    return import_module(f"tests.ops.cases.{path.stem}")


def families():
    return [_family(path) for path in sorted(Path(__file__).parents[1].glob("ops/cases/*.py"))]
