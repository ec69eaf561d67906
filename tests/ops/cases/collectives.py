"""The ops between processes, in a job of one. tests/parallel/ runs them on several."""

from functools import partial

from teachflow import ops
from tests.support.cases import Case, floats, integers

CASES = [
    *(
        Case(f"all_reduce-{op}", partial(ops.all_reduce, op=op), lambda x: x, floats(2, 3))
        for op in ("sum", "mean", "max", "min")
    ),
    Case("all_reduce-whole", ops.all_reduce, lambda x: x, integers(9, 4)),
    Case("broadcast", ops.broadcast, lambda x: x, floats(2, 3)),
]
