"""The Python that a Plan becomes, with comments that say what each variable stands for."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from teachflow.compiler.fusing import Chain
from teachflow.compiler.optimizing import with_targets
from teachflow.core.errors import UsageError, WrongTypeError, shape_text
from teachflow.core.executor import Compiled
from teachflow.core.plan import Plan
from teachflow.core.program import Program
from teachflow.core.tensor import Tensor
from teachflow.graphs.body import Body
from teachflow.graphs.trace import Trace

_COMMENT_COLUMN = 60


def python_code(program: Any, fetch_list: Any = None) -> str:
    """The Python that runs a Program for these fetches, or the latest trace of a jitted function.

    It returns the fetches, and then the new value of each parameter that a run updates.

    >>> from teachflow import Program, input, ops
    >>> with Program() as program:
    ...     y = ops.tanh(input("x", [None, 3]) * 2)
    >>> print(python_code(program, [y]))  # doctest: +NORMALIZE_WHITESPACE
    # x0: x float32[?, 3]
    # c1: 2.0
    def run(x0):
        v2 = multiply(x0, c1)                   # multiply_0 [?, 3]
        v3 = np.tanh(v2, out=spare(v2)); del v2 # tanh_0 [?, 3]
        return [v3]
    """
    found = program._describe_() if hasattr(type(program), "_describe_") else program
    if not isinstance(found, Program):
        raise WrongTypeError(
            f"python_code needs a Program or a traced function, not a {type(program).__name__}.",
            "For a function or a Module, write f = teachflow.jit(f), and call it once.",
        )
    if isinstance(found, Trace):
        if fetch_list is not None:
            raise UsageError("A traced function fetches what it returns.", "Leave out fetch_list.")
        compiled = found._optimized
    elif fetch_list is None:
        raise UsageError("The code depends on what is fetched.", "Write python_code(program, [y]).")
    else:
        compiled = Compiled(*with_targets(program, fetch_list))
    return "\n".join(_listing(compiled.plan(np)))


def _listing(plan: Plan) -> Iterator[str]:
    code = plan.code
    for slot, x in enumerate(plan.tensors):
        if not (name := code.name(slot)).startswith("v"):
            yield _comment(f"{name}: {_described(x)}")
    yield code.lines[0]
    for line, (node, *_) in zip(code.lines[1:], plan.instructions):
        made = ", ".join(f"{y.name} {shape_text(y.shape)}" for y in node.outputs)
        unnamed = f"{node.op.name}: " if "results_of(" in line else ""
        yield f"{line:{_COMMENT_COLUMN}}  {_comment(unnamed + made)}"
    yield code.lines[-1]
    for number, (node, *_) in enumerate(plan.instructions):
        for key, inner in node.attrs.items():
            if isinstance(inner, Body | Chain):
                outputs = inner.outputs + getattr(inner, "saved", [])
                yield from ["", "", _comment(f"Inside op{number}: its {key}")]
                yield from _listing(Plan(inner.nodes, inner.inputs, outputs, np))


def _described(x: Tensor) -> str:
    if x.array is not None and not x.shape and x.dtype.kind in "biuf":
        return str(x.numpy())
    return f"{x.name} {x.dtype}{shape_text(x.shape)}".strip()


def _comment(text: str) -> str:
    """A name may hold a line break, which would end the comment."""
    return "# " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
