"""Runs a tiny trace once for each of a million samples, with nothing left to look up.

For two small ops, `Trace.run` spends more time on its checks than on the numbers. If every shape
is known, tracing has made those checks already.
"""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial

import numpy as np

from teachflow.core.errors import explained
from teachflow.core.journal import journals
from teachflow.core.tensor import Tensor
from teachflow.core.watch import observers
from teachflow.graphs.trace import Trace
from teachflow_kernels.arrays import Array, move


def repeatable(trace: Trace) -> Callable[[Sequence[Array]], Sequence[Array]]:
    """`trace.run`, for NumPy arrays that have just the shapes and dtypes of its parameters."""
    made = [tensor for node in trace.nodes for tensor in node.outputs]
    if trace.reads or trace.stored or any(None in x.shape for x in trace.parameters + made):
        return trace.run
    used = [*(x for node in trace.nodes for x in node.inputs), *trace.outputs]
    constants = list(dict.fromkeys(x for x in used if x.array is not None))
    # Values lie in one list, in the order in which they come to exist.
    position = {x: n for n, x in enumerate([*constants, *trace.parameters, *made])}

    def positions(tensors: Sequence[Tensor]) -> list[int]:
        return [position[tensor] for tensor in tensors]

    steps = []
    for node in trace.nodes:
        settings = {**node.attrs, "xp": np} if node.op.needs_xp else node.attrs
        kernel = partial(node.op.kernel, **settings) if settings else node.op.kernel
        steps.append((node, kernel, positions(node.inputs)))
    start, outputs = [move(x.array, np) for x in constants], positions(trace.outputs)

    def run(arrays: Sequence[Array]) -> Sequence[Array]:
        values = [*start, *arrays]
        at = values.__getitem__
        for node, kernel, inputs in steps:
            try:
                results = kernel(*map(at, inputs))
            except Exception as error:
                refusal = explained(error, node.operator.name, node.inputs, [*map(at, inputs)])
                refusal.written_at = refusal.written_at or node.operator.source
                raise refusal from None
            values += results if type(results) is tuple else (results,)
        return [*map(at, outputs)]

    with np.errstate(all="ignore"):  # entering this for each sample would cost as much as an op
        quiet: Callable[..., Sequence[Array]] = copy_context().run
    return lambda arrays: trace.run(arrays) if observers() or journals.get() else quiet(run, arrays)
